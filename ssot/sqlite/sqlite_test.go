package sqlite

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

const first, second = "CREATE TABLE a (x); INSERT INTO a VALUES (1)", "ALTER TABLE a ADD y DEFAULT 2"

func TestMigrations(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "odd ?#% folder", "a.db")
	open := func(scripts ...string) (sum int, err error) {
		db, err := Open(t.Context(), path, Options{Migrations: scripts})
		if err != nil {
			return 0, err
		}
		defer db.Close()
		err = db.QueryRow("SELECT sum(x) FROM a").Scan(&sum)
		return sum, err
	}
	if _, err := open(first); err != nil {
		t.Fatal(err)
	}
	if _, err := open(first, "INSERT INTO a VALUES (5); nonsense"); err == nil {
		t.Fatal("a broken migration passed")
	}
	if sum, err := open(first, second); err != nil || sum != 1 {
		t.Fatalf("each script runs once, and a failed one not at all: sum %d, %v", sum, err)
	}
	if _, err := open(first); !errors.Is(err, ErrNewer) {
		t.Fatalf("an older build got %v", err)
	}
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
}

// The first switch to WAL fails at once, whatever busy_timeout says.
func TestOpenWaitsForAnotherCreator(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "a.db")
	other, err := sql.Open("sqlite", "file:"+path+"?_txlock=immediate")
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	tx, err := other.Begin()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), path, Options{Busy: time.Millisecond}); !IsBusy(err) {
		t.Fatalf("got %v, want busy", err)
	}
	time.AfterFunc(100*time.Millisecond, func() { _ = tx.Rollback() })
	db, err := Open(t.Context(), path, Options{Migrations: []string{first}})
	if err != nil {
		t.Fatal(err)
	}
	db.Close()
}
