package testkit

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Postgres is a real server on a loopback port.
type Postgres struct {
	dir, port string
	server    *exec.Cmd
}

// FreeAddress is a loopback address at which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// StartPostgres starts one that ends with the test.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	Tool(t, "postgres")
	// A folder within t.TempDir would be closed to the database's user.
	p := &Postgres{dir: filepath.Join(os.TempDir(), "qa-orch-postgres-"+rand.Text())}
	_, p.port, _ = net.SplitHostPort(FreeAddress(t))
	t.Cleanup(func() {
		p.Crash()
		os.RemoveAll(p.dir)
	})
	if out, err := p.command(t, "initdb", "--auth=trust", "--username=test", "--no-sync", "--locale=C").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	p.Start(t)
	return p
}

func (p *Postgres) command(t testing.TB, name string, args ...string) *exec.Cmd {
	program, err := filepath.EvalSymlinks(Tool(t, name))
	if err != nil {
		t.Fatal(err)
	}
	args = append([]string{program, "-D", p.dir}, args...)
	if os.Geteuid() == 0 { // PostgreSQL runs only as an ordinary user.
		args = append([]string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = os.TempDir()
	return cmd
}

// Start starts the server again, and waits until it takes connections.
func (p *Postgres) Start(t testing.TB) {
	t.Helper()
	p.server = p.command(t, "postgres", "-h", "127.0.0.1", "-p", p.port, "-k", "")
	if err := p.server.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); psql(t, p.url("postgres"), "SELECT 1").Run() != nil; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("PostgreSQL did not start")
		}
	}
}

// Crash stops the server at once, so that it has to recover when it starts.
func (p *Postgres) Crash() {
	if p.server != nil {
		_ = p.server.Process.Signal(syscall.SIGQUIT)
		_ = p.server.Wait()
	}
}

func (p *Postgres) url(database string) string {
	return fmt.Sprintf("postgres://test@127.0.0.1:%s/%s?sslmode=disable", p.port, database)
}

// NewDatabase makes an empty database, and returns its URL.
func (p *Postgres) NewDatabase(t testing.TB) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	SQL(t, p.url("postgres"), "CREATE DATABASE "+name)
	return p.url(name)
}

// SQL runs a statement in the database at url.
func SQL(t testing.TB, url, statement string) {
	t.Helper()
	if out, err := psql(t, url, statement).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", statement, err, out)
	}
}

func psql(t testing.TB, url, statement string) *exec.Cmd {
	return exec.Command(Tool(t, "psql"), "--no-psqlrc", "--command", statement, url)
}
