package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/database"
)

// migrations bring a database from each format to the next, in one transaction each. A change of
// the schema is a new file there. One that has been released never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// version is the format of the database and of the media folder: the number of the last migration.
var version = func() int {
	files, _ := migrations.ReadDir("migrations") // it is embedded
	return len(files)
}()

func migrate(connection *sql.DB) error {
	files, _ := fs.Sub(migrations, "migrations") // fails only on a malformed name
	provider, err := goose.NewProvider(goose.DialectCustom, connection, files, goose.WithStore(userVersion{}), goose.WithDisableGlobalRegistry(true))
	if err == nil {
		_, err = provider.Up(context.Background())
	}
	return err
}

// userVersion has goose keep the format in SQLite's user_version, and not in a table of its own.
// That is where every release of watchd looks before it touches a database.
type userVersion struct{}

func (userVersion) Tablename() string { return "user_version" }

func (userVersion) TableExists(context.Context, database.DBTxConn) (bool, error) { return true, nil }

func (userVersion) CreateVersionTable(context.Context, database.DBTxConn) error { return nil }

func (userVersion) Insert(ctx context.Context, db database.DBTxConn, applied database.InsertRequest) error {
	_, err := db.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version=%d", applied.Version))
	return err
}

// Delete is for going back a format, which is done by restoring a backup.
func (userVersion) Delete(context.Context, database.DBTxConn, int64) error {
	return errors.ErrUnsupported
}

func (userVersion) GetLatestVersion(ctx context.Context, db database.DBTxConn) (found int64, err error) {
	err = db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&found)
	return found, err
}

func (u userVersion) GetMigration(ctx context.Context, db database.DBTxConn, number int64) (*database.GetMigrationResult, error) {
	found, err := u.GetLatestVersion(ctx, db)
	if err == nil && number > found {
		err = database.ErrVersionNotFound
	}
	return &database.GetMigrationResult{IsApplied: err == nil}, err
}

func (u userVersion) ListMigrations(ctx context.Context, db database.DBTxConn) (applied []*database.ListMigrationsResult, err error) {
	found, err := u.GetLatestVersion(ctx, db)
	for number := found; number >= 0; number-- {
		applied = append(applied, &database.ListMigrationsResult{Version: number, IsApplied: true})
	}
	return applied, err
}
