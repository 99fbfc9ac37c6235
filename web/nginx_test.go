package web_test

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"docket/internal/access"
	"docket/internal/fixture"
	"docket/web"
)

const nginxConfig = `daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {}
http {
	access_log off;
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	server {
		listen %s ssl;
		ssl_certificate certificate.pem;
		ssl_certificate_key key.pem;
		location / {
			proxy_pass %s;
			proxy_http_version 1.1;
			proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
		}
	}
}`

// behindNginx puts a real nginx with TLS at the address, and returns a client that trusts it.
func behindNginx(t *testing.T, address, upstream string) *http.Client {
	nginx, dir := fixture.Need(t, "nginx", "/usr/sbin/nginx"), t.TempDir()
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	t.Cleanup(lender.Close)
	certificate := lender.TLS.Certificates[0]
	for name, content := range map[string][]byte{
		"certificate.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		"key.pem":         pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: fixture.Must(x509.MarshalPKCS8PrivateKey(certificate.PrivateKey))}),
		"nginx.conf":      fmt.Appendf(nil, nginxConfig, address, upstream),
	} {
		fixture.Check(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	proxy := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", filepath.Join(dir, "nginx.conf"), "-e", "stderr")
	proxy.Stderr = t.Output()
	fixture.Check(t, proxy.Start())
	t.Cleanup(func() { _ = proxy.Wait() })
	fixture.AwaitListener(t, "tcp", address)

	trusting := lender.Client()
	trusting.Jar = fixture.Must(cookiejar.New(nil))
	return trusting
}

func TestSigningInThroughNginxWithTLS(t *testing.T) {
	address := fixture.FreeAddress(t)
	public := "https://" + address
	s := newSite(t, func(c *web.Config) { c.PublicURL = public })
	s.person(access.RoleMember)
	browser := behindNginx(t, address, s.url)

	typed := strings.NewReader(form("email", "member@example.com", "password", password, "next", s.base+"/issues"))
	request := fixture.Must(http.NewRequestWithContext(ctx, http.MethodPost, public+"/login", typed))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Origin", public)
	response, err := browser.Do(request)
	fixture.Check(t, err)
	defer func() { _ = response.Body.Close() }()

	fixture.Equal(t, response.Request.URL.String(), public+s.base+"/issues")
	fixture.Equal(t, response.StatusCode, http.StatusOK)
	fixture.Contains(t, response.Request.Response.Header.Get("Set-Cookie"), "docket_session=", "Secure", "HttpOnly")
}
