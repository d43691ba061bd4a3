/* Prints the first column of a query's rows. The crate ships SQLite without its shell. */
#include <sqlite3.h>
#include <stdio.h>

static int print_row(void *unused, int count, char **values, char **names) {
    (void)unused, (void)count, (void)names;
    return puts(values[0]) < 0;
}

int main(int argc, char **argv) {
    sqlite3 *database;
    if (argc != 2 || sqlite3_open(":memory:", &database) != SQLITE_OK) return 2;
    if (sqlite3_exec(database, argv[1], print_row, NULL, NULL) == SQLITE_OK) return 0;
    fprintf(stderr, "%s\n", sqlite3_errmsg(database));
    return 1;
}
