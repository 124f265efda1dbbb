package gateway_test

import (
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/skilleffect/skilleffect/internal/gateway"
	"github.com/skilleffect/skilleffect/internal/job"
)

const secret = "secret-0123456789"

func TestATokensFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	plain := "red " + secret + "-1\n\n# the night shift\n\tred\t" + job.DigestOf([]byte("x")) + "  \nops " + secret + "-2 operator\n"
	want := gateway.Tokens{
		job.DigestOf([]byte(secret + "-1")): {Tenant: "red"},
		job.DigestOf([]byte("x")):           {Tenant: "red"},
		job.DigestOf([]byte(secret + "-2")): {Tenant: "ops", Operator: true},
	}
	windows := strings.ReplaceAll(plain, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	must(t, err)
	for _, file := range []string{plain, strings.TrimSpace(plain), windows, "\uFEFF" + windows, wide} {
		if got, err := gateway.ParseTokens([]byte(file)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%q: got %v, %v", file, got, err)
		}
	}
}

func TestAWrongTokensFileNamesItsLineAndNoSecret(t *testing.T) {
	for file, cause := range map[string]string{
		"# nobody":                                "no line",
		secret:                                    `line 1: want "TENANT TOKEN"`,
		"red " + secret + " admin":                `line 1: want "TENANT TOKEN"`,
		"\nred secret":                            "line 2: a token is at least 16",
		"red " + secret + "é":                     "ASCII",
		"red sha256:" + secret:                    "64 lower-case",
		secret + "+ " + secret:                    "a tenant is",
		"red " + secret + "\nblue " + secret:      "line 2: an earlier line has the same token",
		"red " + secret + "\nRed " + secret + "2": "only in case",
	} {
		if _, err := gateway.ParseTokens([]byte(file)); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v, want %q", file, err, cause)
		}
	}
}

func FuzzParseTokens(f *testing.F) {
	f.Add([]byte("\uFEFFred " + secret + " operator\r\n# x\nblue " + job.DigestOf(nil)))
	f.Fuzz(func(t *testing.T, file []byte) {
		tokens, _ := gateway.ParseTokens(file)
		for sum, who := range tokens {
			if job.ValidateDigest(sum) != nil || job.ValidateName("tenant", who.Tenant) != nil {
				t.Errorf("accepted %q for %+v", sum, who)
			}
		}
	})
}
