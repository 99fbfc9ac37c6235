package transcript

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"
)

// Shorter values, such as "1" or "on", would mask ordinary output.
const shortestSecret = 4

// spellings lists the forms in which a program may print a secret.
func spellings(secret string) []string {
	var all []string
	// Line by line, because a key may be printed in part or with other line ends.
	for line := range strings.Lines(secret) {
		line = strings.TrimSpace(line)
		if len(line) < shortestSecret || line == "true" || line == "false" {
			continue
		}
		all = append(all, line)
		if strings.ContainsFunc(line, mayBeEscaped) {
			all = append(all, escapings(line)...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func mayBeEscaped(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && r != '-' && r != '_' && r != '.'
}

// escapings lists what the usual encoders make of a text.
func escapings(text string) []string {
	forms := []string{url.QueryEscape(text), strings.ReplaceAll(url.QueryEscape(text), "+", "%20"), url.PathEscape(text), html.EscapeString(text)}
	// JSON encoders differ in whether they escape <, > and & (Go), the slash (PHP) and all but ASCII (Python).
	for _, form := range []string{inJSON(text, false), inJSON(text, true)} {
		for _, form := range []string{form, strings.ReplaceAll(form, "/", `\/`)} {
			forms = append(forms, form, asciiOnly(form, `\u%04x`), asciiOnly(form, `\u%04X`))
		}
	}
	// JSON is often carried inside other JSON.
	return append(forms, inJSON(inJSON(text, false), false), inJSON(inJSON(text, true), true))
}

func inJSON(text string, escapeHTML bool) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(text) // every string can be encoded
	return strings.TrimSuffix(strings.TrimPrefix(encoded.String(), `"`), "\"\n")
}

func asciiOnly(text, escape string) string {
	var ascii strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < 0x80 {
			ascii.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&ascii, escape, unit)
		}
	}
	return ascii.String()
}

// CredentialsIn returns the secrets of an address such as https://user:password@host:
// the password as it is written and as it is meant, and the header that it becomes.
// Without a password the user's name is the secret, as a token often is.
func CredentialsIn(address string) []string {
	if !strings.Contains(address, "://") {
		address = "//" + address // a proxy may be named without a scheme
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil {
		return nil
	}
	name := parsed.User.Username()
	password, hasPassword := parsed.User.Password()
	header := base64.StdEncoding.EncodeToString([]byte(name + ":" + password))
	if !hasPassword {
		return []string{name, header}
	}
	_, written, _ := strings.Cut(address, "//")
	written = written[:strings.LastIndexByte(written, '@')]
	_, written, _ = strings.Cut(written, ":")
	return []string{password, written, header}
}
