package db

import (
	"cmp"
	"fmt"
	"net"
	neturl "net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Doors lists the files and folders through which a process of Docket's own
// user could enter the database at url: its local socket, and stored credentials.
func Doors(url string) ([]string, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	return append(credentialFiles(url, config.ConnConfig), sockets(config.ConnConfig)...), nil
}

var credentialFile = regexp.MustCompile(`(?:passfile|servicefile|sslkey)='?([^&\s']+)`)

// credentialFiles leaves out those that this connection has no use for. They
// are for other databases, which commands may need to reach.
func credentialFiles(url string, conn *pgx.ConnConfig) []string {
	var files []string
	home, _ := os.UserHomeDir()
	if conn.Password != "" {
		files = append(files, cmp.Or(os.Getenv("PGPASSFILE"), filepath.Join(home, ".pgpass")))
	}
	if strings.Contains(url, "service=") || os.Getenv("PGSERVICE") != "" {
		files = append(files, cmp.Or(os.Getenv("PGSERVICEFILE"), filepath.Join(home, ".pg_service.conf")))
	}
	if conn.TLSConfig != nil && len(conn.TLSConfig.Certificates) > 0 {
		files = append(files, cmp.Or(os.Getenv("PGSSLKEY"), filepath.Join(home, ".postgresql", "postgresql.key")))
	}
	for _, match := range credentialFile.FindAllStringSubmatch(url, -1) {
		if path, err := neturl.PathUnescape(match[1]); err == nil {
			files = append(files, path)
		}
	}
	// The supervisor that hides them works in another folder.
	for i, file := range files {
		files[i], _ = filepath.Abs(file)
	}
	return files
}

func sockets(conn *pgx.ConnConfig) []string {
	folders := []string{conn.Host}
	// A server that Docket reaches over loopback usually has a socket in one of the usual places too.
	if conn.Host == "localhost" || net.ParseIP(conn.Host).IsLoopback() {
		folders = []string{"/run/postgresql", "/tmp"}
	}
	var found []string
	for _, folder := range folders {
		socket := filepath.Join(folder, fmt.Sprint(".s.PGSQL.", conn.Port))
		if _, err := os.Stat(socket); err != nil || !filepath.IsAbs(socket) {
			continue
		}
		// The whole folder, because a restart of the server makes a new socket. But /tmp is everyone's.
		if info, err := os.Stat(folder); err == nil && info.Mode()&0o002 == 0 {
			found = append(found, folder)
		} else {
			found = append(found, socket)
		}
	}
	return found
}
