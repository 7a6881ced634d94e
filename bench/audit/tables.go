package main

import "strings"

// triggers add a migration with a trigger on one table. A test may set it off with no query that names
// the table: through a foreign key that cascades, or through another trigger.
func triggers() []operator {
	const refuse = ` ON "@@" BEGIN SELECT RAISE(ABORT, 'Fault.'); END`
	return []operator{
		migrating("refuse inserts", `CREATE TRIGGER fault BEFORE INSERT`+refuse),
		migrating("refuse updates", `CREATE TRIGGER fault BEFORE UPDATE`+refuse),
		migrating("refuse deletes", `CREATE TRIGGER fault BEFORE DELETE`+refuse),
		migrating("undo inserts", `CREATE TRIGGER fault AFTER INSERT ON "@@" BEGIN DELETE FROM "@@" WHERE rowid = NEW.rowid; END`),
	}
}

// tableChanges add a migration that changes one table's columns, indexes or counter, or what refers to it.
func tableChanges() []operator {
	return []operator{
		migrating("add a column with a check", `ALTER TABLE "@@" ADD COLUMN fault INTEGER CHECK (fault IS NOT NULL)`),
		migrating("allow one row", `CREATE UNIQUE INDEX fault ON "@@" ((1))`),
		migrating("rename a column", `ALTER TABLE "@@" RENAME COLUMN id TO old_id`),
		migrating("move the counter", `DELETE FROM sqlite_sequence WHERE name = '@@'; INSERT INTO sqlite_sequence VALUES ('@@', 9223372036854775807)`),
		migrating("drop a table", `DROP TABLE "@@"`),
	}
}

// migrating adds a last migration that runs SQL for SQLite, in which @@ stands for each table in turn.
func migrating(name, sql string) operator {
	return adding(name, `database/migrations/`, `Schema::create\('(\w+)'`, func(_, table string) (string, string) {
		return "database/migrations/2099_01_01_000000_fault.php", fill("statement", strings.ReplaceAll(sql, "@@", table))
	})
}
