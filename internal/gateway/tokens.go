package gateway

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skilleffect/skilleffect/internal/job"
)

// minToken is the length below which a token could be guessed.
const minToken = 16

// Caller is who a token names.
type Caller struct {
	Tenant string
	// Operator may see the pool, and act for any tenant.
	Operator bool
}

type callerKey struct{}

// CallerOf returns who sent the request of a mounted handler.
func CallerOf(ctx context.Context) (Caller, bool) {
	caller, known := ctx.Value(callerKey{}).(Caller)
	return caller, known
}

// Tokens holds callers by the digest of their token, so a look-up takes a time that says nothing of the token.
type Tokens map[string]Caller

// SingleToken makes a token the operator of the default tenant.
func SingleToken(token string) Tokens {
	return Tokens{job.DigestOf([]byte(token)): {Tenant: job.DefaultTenant, Operator: true}}
}

func (t Tokens) find(authorization string) (Caller, bool) {
	scheme, token, _ := strings.Cut(authorization, " ")
	caller, known := t[job.DigestOf([]byte(token))]
	return caller, known && token != "" && strings.EqualFold(scheme, "Bearer")
}

// ParseTokens reads lines of "TENANT TOKEN" or "TENANT TOKEN operator". A token may be
// given as its digest. An error quotes nothing of the file, since any word may be a secret.
func ParseTokens(file []byte) (Tokens, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), file)
	if err != nil {
		return nil, err
	}
	tokens, spellings, number := Tokens{}, map[string]string{}, 0
	for line := range strings.Lines(string(text)) {
		number++
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		sum, caller, err := parseToken(words)
		folded := strings.ToLower(caller.Tenant)
		if _, taken := tokens[sum]; taken {
			err = errors.New("an earlier line has the same token")
		} else if earlier, seen := spellings[folded]; seen && earlier != caller.Tenant {
			err = errors.New("the tenant differs from an earlier one only in case, which some file systems ignore")
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		tokens[sum], spellings[folded] = caller, caller.Tenant
	}
	if len(tokens) == 0 {
		return nil, errors.New(`it has no line of the form "TENANT TOKEN"`)
	}
	return tokens, nil
}

func parseToken(words []string) (sum string, caller Caller, err error) {
	operator := len(words) == 3 && words[2] == "operator"
	if len(words) != 2 && !operator {
		return "", caller, errors.New(`want "TENANT TOKEN" or "TENANT TOKEN operator"`)
	}
	caller, token := Caller{words[0], operator}, words[1]
	switch {
	case job.ValidateName("tenant", caller.Tenant) != nil:
		return "", caller, errors.New("a tenant is 1 to 64 letters, digits, hyphens or underscores")
	case job.ValidateDigest(token) == nil:
		return token, caller, nil
	case strings.HasPrefix(token, "sha256:"):
		return "", caller, errors.New(`the digest of a token is "sha256:" and 64 lower-case hex digits`)
	}
	return job.DigestOf([]byte(token)), caller, ValidateToken(token)
}

// ValidateToken refuses a token that could be guessed, or that a header could not carry.
func ValidateToken(token string) error {
	if len(token) < minToken || strings.ContainsFunc(token, func(r rune) bool { return r < '!' || r > '~' }) {
		return fmt.Errorf("a token is at least %d printable ASCII characters; `openssl rand -hex 16` makes one", minToken)
	}
	return nil
}
