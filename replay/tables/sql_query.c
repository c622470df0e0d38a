#include "replay/tables/sql_query.h"

#include <math.h>
#include <string.h>

#include "replay/recording_file.h"

enum {
    MOST_CONSTRAINTS = 8,
    INSTRUCTIONS_BETWEEN_CHECKS = 10000,
};

// One state table as SQLite's virtual table.
typedef struct VirtualTable {
    sqlite3_vtab base;
    const StateTable *table;
    RunRef run;
    RunInfo info;
    const Cancel *cancel;
    const Progress *progress;
    Error *failure;
} VirtualTable;

typedef struct VirtualCursor {
    sqlite3_vtab_cursor base;
    StateReader reader;
    char *name; // the only one that is wanted, or NULL
    int64_t tick, last_tick;
    size_t first_cell;
} VirtualCursor;

static int connect_table(sqlite3 *connection, void *context, int count, const char *const *words,
                         sqlite3_vtab **table, char **message) {
    (void)count, (void)words, (void)message;
    VirtualTable *exposed = context;
    static const char *const type_names[] = {
        [CELL_INTEGER] = "INTEGER", [CELL_FLOAT] = "REAL", [CELL_DOUBLE] = "REAL", [CELL_TEXT] = "TEXT"};
    Buffer sql = {0};
    for (size_t i = 0; i < exposed->table->column_count; i++) {
        const Column *column = &exposed->table->columns[i];
        buffer_printf(&sql, "%s%s %s", i > 0 ? ", " : "CREATE TABLE x (", column->name,
                      type_names[column->type]);
    }
    buffer_append_char(&sql, ')');
    int result = sqlite3_declare_vtab(connection, sql.data);
    buffer_free(&sql);
    *table = &exposed->base;
    return result;
}

static int disconnect_table(sqlite3_vtab *table) {
    (void)table;
    return SQLITE_OK;
}

// What a constraint can narrow: '=' the tick, '>' its low end, '<' its high end, 'n' the name; or 0.
static char constraint_use(sqlite3_index_info *plan, int index) {
    const struct sqlite3_index_constraint *constraint = &plan->aConstraint[index];
    if (!constraint->usable) {
        return 0;
    }
    if (constraint->iColumn == COLUMN_NAME && constraint->op == SQLITE_INDEX_CONSTRAINT_EQ) {
        return sqlite3_stricmp(sqlite3_vtab_collation(plan, index), "BINARY") == 0 ? 'n' : 0;
    }
    if (constraint->iColumn != COLUMN_TICK) {
        return 0;
    }
    switch (constraint->op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
        return '=';
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
        return '>';
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
        return '<';
    default:
        return 0;
    }
}

// Constraints only narrow the scan: SQLite still checks each row against them.
static int choose_plan(sqlite3_vtab *table, sqlite3_index_info *plan) {
    char uses[MOST_CONSTRAINTS + 1] = {0};
    int count = 0;
    for (int i = 0; i < plan->nConstraint && count < MOST_CONSTRAINTS; i++) {
        uses[count] = constraint_use(plan, i);
        if (uses[count]) {
            plan->aConstraintUsage[i].argvIndex = ++count;
        }
    }
    double all_ticks = (double)((VirtualTable *)table)->info.last_tick + 1;
    double ticks = strchr(uses, '=') ? 1 : strpbrk(uses, "<>") ? all_ticks / 2 : all_ticks;
    plan->estimatedRows = (sqlite3_int64)(ticks * (strchr(uses, 'n') ? 1 : 100));
    plan->estimatedCost = ticks * 100 + (double)plan->estimatedRows;
    plan->orderByConsumed =
        plan->nOrderBy == 1 && plan->aOrderBy[0].iColumn == COLUMN_TICK && !plan->aOrderBy[0].desc;
    plan->idxStr = sqlite3_mprintf("%s", uses);
    plan->needToFreeIdxStr = true;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor) {
    const VirtualTable *exposed = (VirtualTable *)table;
    VirtualCursor *opened = NEW(VirtualCursor);
    opened->reader = (StateReader){
        .table = exposed->table, .run = exposed->run, .rate = exposed->info.rate, .cancel = exposed->cancel};
    *cursor = &opened->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    VirtualCursor *cursor = (VirtualCursor *)base;
    state_reader_free(&cursor->reader);
    free(cursor->name);
    free(cursor);
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base) {
    const VirtualCursor *cursor = (VirtualCursor *)base;
    return cursor->first_cell >= cursor->reader.cells.count;
}

static int next_row(sqlite3_vtab_cursor *base) {
    VirtualCursor *cursor = (VirtualCursor *)base;
    cursor->first_cell += cursor->reader.table->column_count;
    while (is_at_end(base) && cursor->tick < cursor->last_tick) {
        cursor->first_cell = 0;
        const VirtualTable *table = (VirtualTable *)base->pVtab;
        progress_report(table->progress, "reading ticks", cursor->tick, cursor->last_tick);
        if (!state_reader_read(&cursor->reader, ++cursor->tick, table->failure)) {
            return SQLITE_ERROR;
        }
    }
    return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *base, int number, const char *uses, int count,
                      sqlite3_value **values) {
    (void)number;
    VirtualCursor *cursor = (VirtualCursor *)base;
    double low = 0, high = (double)((VirtualTable *)base->pVtab)->info.last_tick;
    free(cursor->name);
    cursor->name = NULL;
    for (int i = 0; i < count; i++) {
        int type = sqlite3_value_type(values[i]);
        if (uses[i] == 'n' && type == SQLITE_TEXT && !cursor->name) {
            cursor->name = text_copy((const char *)sqlite3_value_text(values[i]));
        } else if (uses[i] != 'n' && (type == SQLITE_INTEGER || type == SQLITE_FLOAT)) {
            double value = sqlite3_value_double(values[i]);
            low = uses[i] != '<' ? fmax(low, value) : low;
            high = uses[i] != '>' ? fmin(high, value) : high;
        }
    }
    // As a pattern, a name matches itself and perhaps more.
    cursor->reader.filter = (NameFilter){(const char *const *)&cursor->name, cursor->name != NULL};
    cursor->reader.cells.count = 0;
    cursor->tick = low <= high ? (int64_t)ceil(low) - 1 : 0;
    cursor->last_tick = low <= high ? (int64_t)high : 0;
    return next_row(base);
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
    const VirtualCursor *cursor = (VirtualCursor *)base;
    TableCell cell = cursor->reader.cells.items[cursor->first_cell + column];
    if (cell.type == CELL_INTEGER) {
        sqlite3_result_int64(result, cell.integer);
    } else if (cell.type == CELL_FLOAT) {
        // By way of its shortest text, so that `mass = 0.1` holds.
        sqlite3_result_double(result, strtod(text_from_float((float)cell.number).text, NULL));
    } else if (cell.type == CELL_DOUBLE) {
        sqlite3_result_double(result, cell.number);
    } else if (cell.type == CELL_TEXT) {
        sqlite3_result_text(result, cell.text, -1, SQLITE_TRANSIENT);
    }
    return SQLITE_OK;
}

// SQLite merges the scans of an OR by row id, so one must not depend on the scan: it is a hash of the row.
static int read_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id) {
    const VirtualCursor *cursor = (VirtualCursor *)base;
    Hash hash = 0;
    for (size_t i = 0; i < cursor->reader.table->column_count; i++) {
        TableCell cell = cursor->reader.cells.items[cursor->first_cell + i];
        hash = cell.type == CELL_TEXT ? hash_string(hash, cell.text) : hash_u64(hash, (uint64_t)cell.integer);
    }
    *id = (sqlite3_int64)hash;
    return SQLITE_OK;
}

static const sqlite3_module state_module = {
    .xConnect = connect_table,
    .xDisconnect = disconnect_table,
    .xBestIndex = choose_plan,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_scan,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = read_column,
    .xRowid = read_row_id,
};

static int is_cancelled(void *cancel) {
    return cancel_requested(cancel);
}

static TableCell read_cell(sqlite3_stmt *row, int column) {
    switch (sqlite3_column_type(row, column)) {
    case SQLITE_INTEGER:
        return cell_integer(sqlite3_column_int64(row, column));
    case SQLITE_FLOAT:
        return cell_double(sqlite3_column_double(row, column));
    case SQLITE_BLOB:
        return cell_text("(blob)");
    default:
        return cell_text((const char *)sqlite3_column_text(row, column));
    }
}

// Keeps the error of a state table, which says more than SQLite's.
static bool query_failed(sqlite3 *connection, Error *error) {
    if (error->kind == ERROR_NONE) {
        bool is_stopped = sqlite3_errcode(connection) == SQLITE_INTERRUPT;
        error_set(error, is_stopped ? ERROR_CANCELLED : ERROR_INVALID, "SQL: %s", sqlite3_errmsg(connection));
    }
    return false;
}

static bool write_rows(sqlite3_stmt *statement, const SqlQuery *query, Error *error) {
    int result = sqlite3_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE) {
        return query_failed(sqlite3_db_handle(statement), error);
    }
    int count = sqlite3_column_count(statement);
    Column *columns = NEW_ARRAY(Column, count);
    TableCell *row = NEW_ARRAY(TableCell, count);
    for (int i = 0; i < count; i++) {
        columns[i].name = sqlite3_column_name(statement, i);
    }
    TableWriter writer = {
        .format = query->format, .file = query->out, .columns = columns, .column_count = (size_t)count};
    table_writer_start(&writer);
    for (; result == SQLITE_ROW && !ferror(query->out); result = sqlite3_step(statement)) {
        for (int i = 0; i < count; i++) {
            row[i] = read_cell(statement, i);
        }
        table_writer_add(&writer, row);
    }
    progress_end(query->progress);
    bool written = table_writer_finish(&writer, error) && (result == SQLITE_DONE || result == SQLITE_ROW ||
                                                           query_failed(sqlite3_db_handle(statement), error));
    free(columns);
    free(row);
    return written;
}

static bool run_statement(sqlite3 *connection, const SqlQuery *query, Error *error) {
    sqlite3_stmt *statement = NULL, *second = NULL;
    const char *rest = NULL;
    bool ran = false;
    if (sqlite3_prepare_v2(connection, query->sql, -1, &statement, &rest) != SQLITE_OK ||
        sqlite3_prepare_v2(connection, rest, -1, &second, NULL) != SQLITE_OK) {
        query_failed(connection, error);
    } else if (!statement || second) {
        error_set(error, ERROR_INVALID, "give exactly one SQL statement");
    } else if (!sqlite3_stmt_readonly(statement) || sqlite3_column_count(statement) == 0) {
        error_set(error, ERROR_INVALID, "only a query that reads is allowed: a recording never changes");
    } else {
        ran = write_rows(statement, query, error);
    }
    sqlite3_finalize(statement);
    sqlite3_finalize(second);
    return ran;
}

bool sql_query_run(const SqlQuery *query, Error *error) {
    RunRef run = query->run;
    RunInfo info;
    Database *database =
        history_run(run.history, run.run, &info, error) ? recording_file_read(query->path, error) : NULL;
    if (!database) {
        return false;
    }
    error->kind = ERROR_NONE;
    for (const StateTable *table = state_tables; table->name; table++) {
        VirtualTable *exposed = NEW(VirtualTable);
        *exposed = (VirtualTable){.table = table,
                                  .run = run,
                                  .info = info,
                                  .cancel = query->cancel,
                                  .progress = query->progress,
                                  .failure = error};
        sqlite3_create_module_v2(database->connection, table->name, &state_module, exposed, free);
    }
    sqlite3_progress_handler(database->connection, INSTRUCTIONS_BETWEEN_CHECKS, is_cancelled,
                             (void *)query->cancel);
    bool ran = run_statement(database->connection, query, error);
    database_close(database);
    return ran;
}
