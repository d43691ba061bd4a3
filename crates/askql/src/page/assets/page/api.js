// The JSON API, called with the same credential as any other client would send.

import { parseExact } from "../answer/values.js";

// Session storage ends with the tab and, unlike a cookie, is never sent by the browser unasked.
const CREDENTIAL_KEY = "askql.credential";

/** Fires "expired" when the server stops accepting the credential. */
export const credentialEvents = new EventTarget();

export class NotSignedIn extends Error {}

export function hasCredential() {
  return sessionStorage.getItem(CREDENTIAL_KEY) !== null;
}

/** @param {string | null} credential */
export function setCredential(credential) {
  if (credential === null) sessionStorage.removeItem(CREDENTIAL_KEY);
  else sessionStorage.setItem(CREDENTIAL_KEY, credential);
}

export async function getCaller() {
  return /** @type {Caller} */ (await get("v1/sources"));
}

/** @param {string} source */
export async function getSchema(source) {
  const reply = await get(`v1/schema?${new URLSearchParams({ source })}`);
  return /** @type {{ tables: SchemaTable[] }} */ (reply);
}

/** @param {string} source */
export async function getExamples(source) {
  const reply = await get(`v1/examples?${new URLSearchParams({ source })}`);
  return /** @type {{ examples: string[] }} */ (reply).examples;
}

/**
 * Asks or queries. A rejection is an answer too, whatever its status.
 * @param {"ask" | "query"} path
 * @param {object} body
 * @param {AbortSignal} signal stops the query in the database as well
 */
export async function post(path, body, signal) {
  const { reply, failure } = await call(`v1/${path}`, {
    method: "POST",
    body: JSON.stringify(body),
    signal,
  });
  if (!("rejected" in reply)) throw failure;
  return /** @type {Answer} */ (reply);
}

/** @param {string} path */
async function get(path) {
  const { isOk, reply, failure } = await call(path, {});
  if (!isOk) throw failure;
  return reply;
}

/**
 * @param {string} path relative, so that the page works under a proxy's prefix
 * @param {RequestInit} request
 */
async function call(path, request) {
  const headers = new Headers({ "Content-Type": "application/json" });
  const credential = sessionStorage.getItem(CREDENTIAL_KEY);
  if (credential !== null) headers.set("Authorization", `Bearer ${credential}`);
  const response = await fetch(path, { ...request, headers, cache: "no-store" }).catch(() => {
    throw new Error("askql could not be reached. Check that it is running.");
  });
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  const reply = /** @type {Partial<Answer> & { error?: string }} */ (
    isJson ? parseExact(await response.text()) : {}
  );
  const reason = reply.rejection_reason ?? reply.error ?? `The server replied ${response.status}.`;
  if (response.status === 401) {
    credentialEvents.dispatchEvent(new CustomEvent("expired", { detail: reason }));
    throw new NotSignedIn(reason);
  }
  return { isOk: response.ok, reply: /** @type {object} */ (reply), failure: new Error(reason) };
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
