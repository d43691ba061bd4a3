//! Separates a model's final answer from its reasoning, which often contains draft queries.

/// The opening and closing tags of reasoning blocks.
const TAGS: &[(&str, &str)] = &[
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("<thought>", "</thought>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
];

const FENCE: &str = "```";

/// The last non-empty text outside reasoning blocks, or `""` if the reply has no final answer.
///
/// A closing tag with no opening tag makes all earlier text reasoning: some chat templates put
/// the opening tag in the prompt. A tag inside a SQL or JSON string is data.
pub(crate) fn extract_final_answer(reply: &str) -> &str {
    let mut answer = "";
    let mut expected_closing_tag = None;
    let mut is_in_fence = false;
    let mut is_sql = crate::reply::starts_with_statement(reply);
    let (mut segment_start, mut offset) = (0, 0);
    while let Some(character) = reply[offset..].chars().next() {
        let (before, rest) = reply.split_at(offset);
        if let Some((opening, closing)) = TAGS.iter().find(|(tag, _)| starts_with_tag(rest, tag)) {
            if expected_closing_tag.is_none() {
                answer = select_non_empty(&before[segment_start..], answer);
                expected_closing_tag = Some(closing);
                (is_in_fence, is_sql) = (false, false);
            }
            offset += opening.len();
        } else if let Some((_, closing)) = TAGS.iter().find(|(_, tag)| starts_with_tag(rest, tag)) {
            offset += closing.len();
            match expected_closing_tag {
                Some(expected) if expected != closing => continue,
                Some(_) => expected_closing_tag = None,
                None => answer = "",
            }
            segment_start = offset;
            (is_in_fence, is_sql) = (false, crate::reply::starts_with_statement(&reply[offset..]));
        } else if rest.starts_with(FENCE) {
            is_in_fence = !is_in_fence;
            offset += FENCE.len();
        } else {
            let literal_length = measure_literal(before, rest, is_in_fence || is_sql);
            offset += literal_length.unwrap_or(character.len_utf8());
        }
    }
    match expected_closing_tag {
        // The model was still reasoning, so any earlier text may be a draft.
        Some(_) => "",
        None => select_non_empty(&reply[segment_start..], answer),
    }
}

fn select_non_empty<'a>(text: &'a str, fallback: &'a str) -> &'a str {
    if text.trim().is_empty() { fallback } else { text.trim() }
}

/// `[think]` is a SQLite identifier, so only tags in angle brackets ignore case.
fn starts_with_tag(text: &str, tag: &str) -> bool {
    text.starts_with(tag)
        || tag.starts_with('<')
            && text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag))
}

/// The length of the quoted string or identifier that starts `rest`, if there is one.
///
/// Prose has apostrophes and unbalanced quotes. To keep those from hiding a tag, a literal must
/// start and end at a token boundary, and may span lines only in code.
fn measure_literal(before: &str, rest: &str, is_code: bool) -> Option<usize> {
    let quote = ["'", "\"", "`", "$$"].into_iter().find(|quote| rest.starts_with(quote))?;
    let prefix = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let is_sql_prefix = ["e", "n", "like", "ilike"].iter().any(|p| prefix.eq_ignore_ascii_case(p));
    if before.ends_with('\\') || !(prefix.is_empty() || is_sql_prefix) {
        return None;
    }
    let body = &rest[quote.len()..];
    let is_at_boundary = |index: usize| {
        let after = &body[index + quote.len()..];
        after.starts_with(quote)
            || after.chars().next().is_none_or(|c| c.is_whitespace() || ",;:.)]}|=<>`".contains(c))
    };
    // In standard SQL '\' is a complete string, while JSON and MySQL escape a quote that way.
    let is_escaped = |index: usize| {
        let backslash_count = body[..index].bytes().rev().take_while(|byte| *byte == b'\\').count();
        backslash_count % 2 == 1 && (quote == "\"" || !is_at_boundary(index))
    };
    let (end, _) = body.match_indices(quote).find(|(index, _)| !is_escaped(*index))?;
    let is_contained = !body[..end].contains('\n') || is_code && !body[..end].contains(FENCE);
    (is_contained && is_at_boundary(end)).then_some(end + 2 * quote.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAFT: &str = "```sql\nSELECT max(x) FROM t WHERE a = 'b'\n```";

    #[test]
    fn drafts_in_reasoning_are_discarded() {
        for answer in ["SELECT 1", "SELECT ' ', '%', \"a\"", r#"{"kind": "sql", "query": "''"}"#] {
            for reply in [
                format!("<think>{DRAFT}</think>\n{answer}"),
                format!("Let's try\n{DRAFT}\nNo, that's wrong.\n</think>\n{answer}"),
                format!("The '90s, and \"unbalanced\n{DRAFT}\n</think>{answer}"),
                format!("SELECT 2\nNo, the users' table isn't it.\n</think>\n{answer}"),
                format!("<reasoning>a</reasoning><reasoning>{DRAFT}</reasoning>{answer}"),
                format!("<reasoning>a</reasoning>{DRAFT}<reasoning>no</reasoning>{answer}"),
                format!("Sure. <Thinking>{DRAFT}</Thinking>{answer}"),
                format!("{answer}\n<thought>or {DRAFT}</thought>\n"),
                format!("<think><reasoning>a</reasoning>{DRAFT}</think>{answer}"),
                format!("<think>find </think> in body: {DRAFT}</think>{answer}"),
                format!("<think>find `</think>` in body: {DRAFT}</think>{answer}"),
                format!("<think>```sql\nSELECT '日本\n```</think>{answer}"),
                format!("[THINK]{DRAFT}[/THINK]{answer}"),
                format!("<|channel|>analysis<|message|>{DRAFT}<|channel|>final<|message|>{answer}"),
            ] {
                assert_eq!(extract_final_answer(&reply), answer, "{reply}");
            }
        }
    }

    #[test]
    fn a_reply_that_ends_in_reasoning_has_no_answer() {
        for reply in [
            format!("<think>{DRAFT}"),
            format!("<think>{DRAFT}</think>\n"),
            format!("{DRAFT}\n</think>"),
            format!("<reasoning>a</reasoning><reasoning>{DRAFT}"),
            format!("{DRAFT}<think>no, wait"),
            format!("<think>it's '</think>' so {DRAFT}"),
        ] {
            assert_eq!(extract_final_answer(&reply), "", "{reply}");
        }
    }

    #[test]
    fn tags_in_string_literals_are_data() {
        for answer in [
            "SELECT 1 FROM t WHERE body LIKE '%</think>%'",
            "SELECT 'it''s <think>', E'</think>', $$<reasoning>$$, '\\', '</think>'",
            "SELECT 'it\\'s </think>' AS \"<think>\", `</think>`, [think]",
            "SELECT 'a\n</think>\nb'",
            "Here's one:\n```sql\nSELECT 'a\n<think>\nb'\n```",
            r#"{"kind":"sql","query":"SELECT \"a\", '</think>'","remark":"a <think> tag"}"#,
        ] {
            assert_eq!(extract_final_answer(answer), answer);
            assert_eq!(extract_final_answer(&format!("{DRAFT}</think>\n{answer}")), answer);
        }
    }
}
