package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/job"
)

func onEachStore(t *testing.T, test func(*testing.T, Store)) {
	t.Run("directory", func(t *testing.T) {
		root := t.TempDir()
		s, err := Open(t.Context(), root)
		want(t, nil, err)
		test(t, s)
		if left, _ := os.ReadDir(filepath.Join(root, incoming)); len(left) > 0 {
			t.Errorf("temporary files are left: %v", left)
		}
	})
	t.Run("s3", func(t *testing.T) {
		address, err := url.Parse(os.Getenv("SKILLEFFECT_TEST_S3"))
		if err != nil || address.Host == "" {
			t.Skip("set SKILLEFFECT_TEST_S3 to s3://BUCKET?endpoint=URL, with static AWS keys")
		}
		t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
		address.Path = path.Join(address.Path, job.NewID())
		s, err := Open(t.Context(), address.String())
		want(t, nil, err)
		t.Cleanup(func() { want(t, nil, s.DeleteAll(context.Background(), "test")) })
		test(t, s)
	})
}

func want(t *testing.T, want, got error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestRacersLeaveOneObject(t *testing.T) {
	onEachStore(t, func(t *testing.T, s Store) {
		for _, race := range []struct {
			key          string
			racers, size int
		}{{"test/single", 32, 100}, {"test/multipart", 6, firstPart + 100}} {
			tail := noise(race.size)
			winners := make(chan byte, race.racers)
			var racers sync.WaitGroup
			for i := range byte(race.racers) {
				racers.Go(func() {
					err := s.Create(t.Context(), race.key, io.MultiReader(bytes.NewReader([]byte{i}), bytes.NewReader(tail)))
					if err == nil {
						winners <- i
					} else if !errors.Is(err, fs.ErrExist) {
						t.Error(err)
					}
				})
			}
			racers.Wait()
			if len(winners) != 1 {
				t.Fatalf("%s has %d winners", race.key, len(winners))
			}
			got, err := ReadAll(t.Context(), s, race.key, 1<<30)
			want(t, nil, err)
			if !bytes.Equal(got, append([]byte{<-winners}, tail...)) {
				t.Fatalf("%s does not hold its winner's bytes", race.key)
			}
		}
	})
}

func TestRangedReads(t *testing.T) {
	onEachStore(t, func(t *testing.T, s Store) {
		want(t, nil, s.Create(t.Context(), "test/digits", strings.NewReader("0123456789")))
		want(t, nil, s.Create(t.Context(), "test/empty", strings.NewReader("")))
		for _, c := range []struct {
			key            string
			offset, length int64
			want           string
		}{
			{"digits", 0, ToEnd, "0123456789"}, {"digits", 7, ToEnd, "789"}, {"digits", 2, 3, "234"},
			{"digits", 8, 100, "89"}, {"digits", 10, 1, ""}, {"digits", 3, 0, ""}, {"empty", 0, ToEnd, ""},
		} {
			body, err := s.Read(t.Context(), "test/"+c.key, c.offset, c.length)
			want(t, nil, err)
			if got, err := io.ReadAll(body); err != nil || string(got) != c.want {
				t.Errorf("%+v: got %q, %v", c, got, err)
			}
			body.Close()
		}
		if info, err := s.Stat(t.Context(), "test/digits"); err != nil || info.Size != 10 {
			t.Errorf("got %+v, %v; want 10 bytes", info, err)
		}
		_, err := s.Read(t.Context(), "test/missing", 0, ToEnd)
		want(t, fs.ErrNotExist, err)
	})
}

func TestABadBodyLeavesNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, s Store) {
		for _, size := range []int{10, firstPart, firstPart + 10} {
			data, key := noise(size), "test/"+job.NewID()
			cut := io.MultiReader(bytes.NewReader(data), iotest.ErrReader(io.ErrUnexpectedEOF))
			want(t, io.ErrUnexpectedEOF, s.Create(t.Context(), key, cut))
			want(t, digest.ErrMismatch, Ensure(t.Context(), s, key, job.DigestOf(data[1:]), bytes.NewReader(data)))
			_, err := s.Stat(t.Context(), key)
			want(t, fs.ErrNotExist, err)
			for range 2 {
				want(t, nil, Ensure(t.Context(), s, key, job.DigestOf(data), bytes.NewReader(data)))
			}
		}
	})
}

func TestDeleteAllStaysBelowItsDirectory(t *testing.T) {
	onEachStore(t, func(t *testing.T, s Store) {
		after := map[string]error{"test/a/1": fs.ErrNotExist, "test/a/b/2": fs.ErrNotExist, "test/ab/3": nil}
		for key := range after {
			want(t, nil, s.Create(t.Context(), key, strings.NewReader(key)))
		}
		want(t, nil, s.DeleteAll(t.Context(), "test/a"))
		want(t, nil, s.DeleteAll(t.Context(), "test/never"))
		for key, state := range after {
			_, err := s.Stat(t.Context(), key)
			want(t, state, err)
		}
		for _, key := range []string{"", ".", "../x", "/x", "test//x"} {
			want(t, fs.ErrInvalid, s.Create(t.Context(), key, strings.NewReader("")))
			want(t, fs.ErrInvalid, s.DeleteAll(t.Context(), key))
		}
	})
}

func TestNamesStayInsideTheirElement(t *testing.T) {
	for _, name := range []string{"..", "../../b/x", "a/b", "."} {
		if key := InputKey("a", name); path.Dir(key) != "v1/inputs/a" || checkKey(key) != nil {
			t.Errorf("%q gave the key %q", name, key)
		}
	}
}

// fakeAWS points every AWS endpoint at a server that accepts anything, and counts its requests.
func fakeAWS(t *testing.T) (address string, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	t.Cleanup(server.Close)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL)
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	return "s3://bucket?endpoint=" + server.URL, requests
}

func TestAServerThatOverwritesIsRefused(t *testing.T) {
	address, _ := fakeAWS(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	if _, err := Open(t.Context(), address); err == nil || !strings.Contains(err.Error(), "replaced an object") {
		t.Fatalf("got %v", err)
	}
}

func TestMissingCredentialsAreNamed(t *testing.T) {
	address, requests := fakeAWS(t)
	_, err := Open(t.Context(), address)
	if err == nil || !strings.Contains(err.Error(), "credentials=instance") || requests.Load() > 0 {
		t.Fatalf("got %v after %d requests", err, requests.Load())
	}
}

func TestAMarkThatComesAfterTheVerdictIsNotKept(t *testing.T) {
	ctx, ref := t.Context(), job.Ref{Tenant: "a", ID: "job"}
	s, err := OpenDirectory(t.TempDir())
	if err = errors.Join(err, Commit(ctx, s, &job.Manifest{Job: job.Origin{Ref: ref}}), MarkPending(ctx, s, ref, "digest")); err != nil {
		t.Fatal(err)
	}
	if _, err := Pending(ctx, s, ref); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
