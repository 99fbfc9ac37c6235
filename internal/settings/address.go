package settings

import (
	"encoding/json"
	"net/url"
	"strings"

	"docket/internal/fault"
	"docket/internal/transcript"
)

// Address is a setting that holds a URL. A password in it is a secret.
type Address struct{ Text }

// credential finds the secret of an address as it is written: the password, or
// a user's name that stands alone, as a token does.
func credential(address string) (before, secret, after string) {
	if parsed, err := url.Parse(address); err != nil || parsed.User == nil {
		return address, "", ""
	}
	start := strings.Index(address, "//") + len("//")
	authority := address[start:]
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	userInfo := authority[:strings.LastIndexByte(authority, '@')]
	end := start + len(userInfo)
	if name, password, _ := strings.Cut(userInfo, ":"); password != "" {
		start += len(name) + 1
	}
	return address[:start], address[start:end], address[end:]
}

func (a Address) masked(stored Values) json.RawMessage {
	before, secret, after := credential(a.Of(stored))
	if secret == "" {
		return stored[a.Key]
	}
	return JSON(before + Hidden + after)
}

func (a Address) secrets(stored Values) []string { return transcript.CredentialsIn(a.Of(stored)) }

func (a Address) merge(stored Values, patch json.RawMessage) (json.RawMessage, error) {
	before, secret, after := credential(strings.TrimSpace(decode[string](patch)))
	_, saved, _ := credential(a.Of(stored))
	switch {
	case secret == Hidden && saved != "":
		patch = JSON(before + saved + after)
	case hasStars(secret):
		return nil, fault.Field(a.Key, "The stars stand for a saved password. Leave all eight to keep it, or type the whole new one.")
	}
	return a.Text.merge(stored, patch)
}

// hasStars reports whether a secret looks like Hidden that someone typed into, which is never what they meant to store.
func hasStars(secret string) bool {
	return strings.Contains(secret, "****") || secret != "" && strings.Trim(secret, "*") == "" && len(secret) > 1
}
