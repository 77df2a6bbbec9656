package formats

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

const jsonType = "application/json"

func jq(t *testing.T, source string) Options {
	t.Helper()
	program, err := CompileJQ(source)
	if err != nil {
		t.Fatal(err)
	}
	return Options{JQ: program}
}

func TestJSONIsShownByPath(t *testing.T) {
	wantLines(t, lines(t, jsonType, `{
		"request_id": "a1", "odd key": null, "empty": [],
		"plans": [{"price": 5, "id": 7, "requestId": 1}, {"price": 9, "tags": ["new"]}],
		"grid": [[1, 2], [3]]}`, Options{}),
		"empty: []", "grid[]: [1, 2]", "grid[]: [3]", `"odd key": null`,
		"plans[id=7].id: 7", "plans[id=7].price: 5", "plans[id=7].requestId: 1",
		"plans[]: {price: 9}", `plans[].tags[]: "new"`, `(request_id: "a1")`)
}

func TestJSONIsComparedByValue(t *testing.T) {
	want := lines(t, jsonType, `{"a":1.5,"b":["é",100,0]}`, Options{})
	wantLines(t, lines(t, "text/plain", "\ufeff{\r\n\"b\": [\"\\u00e9\", 1E2, -0.0],\r\n\"a\": 15e-1}", Options{}), want...)
	wantLines(t, lines(t, jsonType, `[9007199254740993]`, jq(t, ".[0]")), "9007199254740993")
	wantLines(t, lines(t, "application/x-ndjson", "{\"id\":1}\n{\"id\":2}\n", Options{}), "[id=1].id: 1", "[id=2].id: 2")
}

func randomJSON(random *rand.Rand, depth int) any {
	switch kind := random.IntN(4); {
	case depth == 0 || kind < 1:
		return []any{1, 2, "1", nil, "a: 1"}[random.IntN(5)]
	case kind == 1:
		list := []any{}
		for range random.IntN(3) {
			list = append(list, randomJSON(random, depth-1))
		}
		return list
	}
	object := map[string]any{}
	for range random.IntN(3) {
		object[[]string{"a", "b", "id", "a.b", "a[]", ""}[random.IntN(6)]] = randomJSON(random, depth-1)
	}
	return object
}

func TestDifferentJSONGivesDifferentLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sources := map[string]string{}
	for range 20_000 {
		body, _ := json.Marshal(randomJSON(random, 3))
		said := strings.Join(lines(t, jsonType, string(body), Options{}), "\n")
		if other, seen := sources[said]; seen && other != string(body) {
			t.Fatalf("%s and %s both give\n%s", other, body, said)
		}
		sources[said] = string(body)
	}
}

func TestJQ(t *testing.T) {
	t.Setenv("SECRET", "hunter2")
	const body = `{"now": 1, "sale": null, "requestId": 3, "plans": [{"name": "a", "price": 5}, {"name": "b", "price": 12}]}`
	for source, want := range map[string]string{
		".plans[] | select(.price > 9)": `name: "b"; price: 12`,
		"[.plans[].price] | add / 2":    "8.5",
		".sale # a comment":             "null",
		"{requestId}":                   "requestId: 3",
		"[.plans[] | select(false)]":    "[]",
		"[$ENV.SECRET, env.SECRET]":     "[]: null; []: null",
		".now, halt":                    "1",
	} {
		if got := strings.Join(lines(t, jsonType, body, jq(t, source)), "; "); got != want {
			t.Errorf("%s gives %s, want %s", source, got, want)
		}
	}
	for source, want := range map[string]string{
		".gone":                    "matches nothing",
		".gone.deeper":             "matches nothing",
		".plans[] | select(false)": "put it in [ ]",
		".now[0]":                  "expected an array",
	} {
		if _, err := read(t, jsonType, body, jq(t, source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives the error %v, want %q", source, err, want)
		}
	}
	for _, source := range []string{".plans[", "nosuchfunction", "input", `import "a" as a; .`} {
		if _, err := CompileJQ(source); err == nil {
			t.Errorf("%s compiles", source)
		}
	}
}

func TestEndlessJQEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := readJSON(ctx, []byte("1"), jq(t, "until(false; .)").JQ); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

// FuzzCanonicalNumber checks that a number keeps its value, and has one spelling.
func FuzzCanonicalNumber(f *testing.F) {
	f.Add(int64(-150), uint16(25), int8(-2))
	f.Add(int64(0), uint16(0), int8(90))
	f.Fuzz(func(t *testing.T, whole int64, fraction uint16, exponent int8) {
		number := fmt.Sprintf("%d.%04de%d", whole, fraction, exponent)
		canonical := canonicalNumber(number)
		want, _ := new(big.Rat).SetString(number)
		if got, ok := new(big.Rat).SetString(canonical); !ok || got.Cmp(want) != 0 {
			t.Errorf("%s became %s", number, canonical)
		}
		if other := canonicalNumber(want.FloatString(140)); other != canonical {
			t.Errorf("%s is spelt both %s and %s", number, canonical, other)
		}
	})
}

func BenchmarkJSON(b *testing.B) {
	for _, items := range []int{10_000, 100_000} {
		body := "[" + strings.Repeat(`{"id": 12345, "name": "Kettle", "price": 19.90, "tags": ["a", "b"]},`, items) + "1]"
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				lines(b, jsonType, body, Options{})
			}
		})
	}
}
