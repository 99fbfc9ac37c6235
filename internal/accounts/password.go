package accounts

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"

	"docket/internal/fault"
)

// OWASP's settings for argon2id. Each hash records its own, so they can rise later.
const (
	argonMemoryKiB = 19 << 10
	argonPasses    = 2
	argonThreads   = 1
	argonSettings  = "m=%d,t=%d,p=%d"
)

// MinPassword is the fewest characters of a password.
const MinPassword = 8

func checkPassword(password string) error {
	if n := utf8.RuneCountInString(password); n < MinPassword || n > 1000 {
		return fault.Field("password", "A password has %d to 1,000 characters.", MinPassword)
	}
	return nil
}

// hasher lets only a few hashes run at once, because each takes 19 MB.
type hasher chan struct{}

func newHasher() hasher { return make(hasher, 2) }

func (h hasher) key(password string, salt []byte, memory, passes uint32, threads uint8) string {
	h <- struct{}{}
	defer func() { <-h }()
	return base64.RawStdEncoding.EncodeToString(argon2.IDKey([]byte(password), salt, passes, memory, threads, 32))
}

// hash returns the password's hash in the PHC string format.
func (h hasher) hash(password string) string {
	salt := make([]byte, 16)
	_, _ = rand.Read(salt) // it never fails
	return fmt.Sprintf("$argon2id$v=%d$"+argonSettings+"$%s$%s", argon2.Version, argonMemoryKiB, argonPasses, argonThreads,
		base64.RawStdEncoding.EncodeToString(salt), h.key(password, salt, argonMemoryKiB, argonPasses, argonThreads))
}

// matches takes as long without a stored hash as with one, so its speed does not tell who has an account.
func (h hasher) matches(stored, password string) bool {
	parts := strings.Split(stored, "$")
	if len(parts) != 6 {
		h.hash(password)
		return false
	}
	var memory, passes uint32
	var threads uint8
	_, settingsErr := fmt.Sscanf(parts[3], argonSettings, &memory, &passes, &threads)
	salt, saltErr := base64.RawStdEncoding.DecodeString(parts[4])
	return settingsErr == nil && saltErr == nil &&
		subtle.ConstantTimeCompare([]byte(h.key(password, salt, memory, passes, threads)), []byte(parts[5])) == 1
}
