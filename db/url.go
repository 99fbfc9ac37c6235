package db

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// parseURL reads a connection string as libpq would, with Docket's defaults.
func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// An empty string fails only if the environment is at fault.
		if _, err := pgxpool.ParseConfig(""); err != nil {
			return nil, fmt.Errorf("a PG variable in the environment, such as PGSERVICE, is not valid: %w", err)
		}
		// The parser's own message can quote the password.
		return nil, errors.New("the database URL is not valid: it should look like postgres://user:password@host:5432/docket")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = 10
	}
	conn := config.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, 5*time.Second)
	dialer, err := takeDialer(conn.RuntimeParams)
	if err != nil {
		return nil, err
	}
	conn.DialFunc = dialer.DialContext
	dropClientOptions(conn.RuntimeParams)
	return config, nil
}

// takeDialer applies libpq's keepalive options, and removes them from params.
// pgx would send them to the server, which refuses them.
func takeDialer(params map[string]string) (*net.Dialer, error) {
	numbers := map[string]int{"keepalives": 1, "keepalives_idle": 0, "keepalives_interval": 0, "keepalives_count": 0}
	for name := range numbers {
		text, given := params[name]
		if !given {
			continue
		}
		number, err := strconv.Atoi(text)
		if err != nil {
			return nil, fmt.Errorf("%s in the database URL must be a whole number", name)
		}
		numbers[name] = number
		delete(params, name)
	}
	if numbers["keepalives"] == 0 {
		return &net.Dialer{KeepAlive: -1}, nil
	}
	return &net.Dialer{KeepAliveConfig: net.KeepAliveConfig{
		Enable:   true,
		Idle:     time.Duration(numbers["keepalives_idle"]) * time.Second,
		Interval: time.Duration(numbers["keepalives_interval"]) * time.Second,
		Count:    numbers["keepalives_count"],
	}}, nil
}

// dropClientOptions removes the libpq options that pgx lacks and that are safe
// to ignore. One that asks for protection, such as sslcrl, stays and is refused by name.
func dropClientOptions(params map[string]string) {
	for _, name := range []string{"tcp_user_timeout", "fallback_application_name", "sslcompression", "load_balance_hosts", "gsslib"} {
		delete(params, name)
	}
	if params["gssencmode"] != "require" {
		delete(params, "gssencmode")
	}
}

var (
	passwordInURL = regexp.MustCompile(`^(postgres(?:ql)?://[^:/?@]*):[^/?]*@`)
	// ownOptions are the password, and the options that only pgx knows, in either form of a connection string.
	ownOptions = regexp.MustCompile(`([?&]|^|\s)(?:password|pool_\w+|default_query_exec_mode|\w+_cache_capacity)\s*=\s*(?:'(?:\\.|[^'])*'|[^&\s]*)&?`)
)

// ClientAddress returns the connection string for programs such as psql, with the password apart from it.
func (db *DB) ClientAddress() (address, password string) {
	config := db.Config()
	address = passwordInURL.ReplaceAllString(config.ConnString(), "$1@")
	for ownOptions.MatchString(address) {
		address = ownOptions.ReplaceAllString(address, "$1")
	}
	return strings.Trim(address, "?& "), config.ConnConfig.Password
}
