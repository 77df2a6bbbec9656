package formats

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"whatsnew/monitor/text"

	"github.com/itchyny/gojq"
)

func readJSON(ctx context.Context, body []byte, jq *JQ) (*Text, error) {
	values, err := decodeJSON(body)
	if _, illFormed := errors.AsType[*json.SyntaxError](err); illFormed && jq == nil && bytes.ContainsAny(opening(body), "{[") {
		// It has comments, a comma too many or a function call around it, and its changes still count.
		return readIllFormed(body, err)
	}
	if err != nil {
		return nil, err
	}
	var out jsonLines
	switch {
	case jq != nil:
		if values, err = jq.run(ctx, values); err != nil {
			return nil, err
		}
		out.chosen = true
		for _, value := range values {
			_, out.heading = identity(value)
			out.value("", value, 0)
		}
	case len(values) == 1:
		out.value("", values[0], 0)
	default: // JSON Lines
		out.value("", values, 0)
	}
	return out.result(Text{Data: true, Chosen: out.chosen})
}

// decodeJSON gives the one or more values of a body.
func decodeJSON(body []byte) ([]any, error) {
	// A decoded value takes many times the room of its text, so count first.
	if bytes.Count(body, []byte(","))+bytes.Count(body, []byte("["))+bytes.Count(body, []byte("{")) > 2*maxLines {
		return nil, errTooLong
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var values []any
	for len(values) <= maxLines {
		var value any
		switch err := decoder.Decode(&value); {
		case err == nil:
			values = append(values, value)
		case errors.Is(err, io.EOF) && len(values) > 0:
			return values, nil
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errors.New("the JSON is cut off")
		default:
			return nil, fmt.Errorf("the answer is not JSON: %w", err)
		}
	}
	return nil, errTooLong
}

// jsonLines writes a value as "path: value" lines. Paths hold no array
// indexes, or an insertion would change the path of every later element.
type jsonLines struct {
	collector
	heading string
	chosen  bool // jq picked these values, so all of them are wanted
}

func (j *jsonLines) value(path string, value any, depth int) {
	if depth > maxDepth {
		j.err = errTooDeep
	}
	if j.err != nil {
		return
	}
	if isScalar(value) {
		j.line(path, scalar(value), false)
		return
	}
	switch value := value.(type) {
	case map[string]any:
		j.members(path, value, slices.Sorted(maps.Keys(value)), depth)
	case []any:
		for _, element := range value {
			j.element(path, element, depth+1)
		}
	}
}

func (j *jsonLines) members(path string, object map[string]any, keys []string, depth int) {
	for _, key := range keys {
		member := memberPath(path, key)
		// Inside a list, a request id or a time is data like any other.
		if !j.chosen && !strings.Contains(path, "[") && describesAnswer(key) && isScalar(object[key]) {
			j.line(member, scalar(object[key]), true)
			continue
		}
		j.value(member, object[key], depth+1)
	}
}

// element writes one element of an array. Each starts with a line of its own,
// so that no two different arrays give the same lines.
func (j *jsonLines) element(path string, element any, depth int) {
	switch element := element.(type) {
	case map[string]any:
		keys := slices.Sorted(maps.Keys(element))
		if id, label := identity(element); id != "" {
			others := slices.DeleteFunc(keys, func(key string) bool { return key == id })
			j.members(path+"["+label+"]", element, slices.Insert(others, 0, id), depth)
			return
		}
		// With nothing to call it by, its plain members stay together on one line.
		var plain, nested []string
		for _, key := range keys {
			if isScalar(element[key]) {
				plain = append(plain, keyName(key)+": "+scalar(element[key]))
			} else {
				nested = append(nested, key)
			}
		}
		j.line(path+"[]", "{"+strings.Join(plain, ", ")+"}", false)
		j.members(path+"[]", element, nested, depth)
	case []any:
		if slices.ContainsFunc(element, func(v any) bool { return !isScalar(v) }) {
			j.line(path+"[]", "[…]", false)
			j.value(path+"[]", element, depth)
			return
		}
		row := make([]string, len(element))
		for i, cell := range element {
			row[i] = scalar(cell)
		}
		j.line(path+"[]", "["+strings.Join(row, ", ")+"]", false)
	default:
		j.line(path+"[]", scalar(element), false)
	}
}

func (j *jsonLines) line(path, value string, isMetadata bool) {
	if path != "" {
		value = path + ": " + value
	}
	j.add(Line{Heading: j.heading, Text: value, IsMetadata: isMetadata})
}

// identity finds the member that names an object, and gives it as "id=7".
func identity(value any) (key, label string) {
	object, _ := value.(map[string]any)
	for _, key := range identityNames {
		switch id := object[key].(type) {
		case string:
			return key, key + "=" + shorten(text.Clean(id))
		case json.Number, int:
			return key, key + "=" + shorten(scalar(id))
		}
	}
	return "", ""
}

func memberPath(path, key string) string {
	if path == "" {
		return keyName(key)
	}
	return path + "." + keyName(key)
}

// keyName quotes a key unless it is a plain word.
func keyName(key string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-@$", r)
	}
	if key == "" || strings.ContainsFunc(key, special) {
		key = scalar(key)
	}
	return shorten(key)
}

// isScalar counts empty arrays and objects too: they have no paths below them.
func isScalar(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return true
}

func scalar(value any) string {
	encoded, _ := gojq.Marshal(value) // it never fails
	if first := encoded[0]; first == '-' || '0' <= first && first <= '9' {
		return canonicalNumber(string(encoded))
	}
	return string(encoded)
}

// canonicalNumber spells equal numbers alike (1.50, 15e-1). It works on the
// digits, as floating point would make long identifiers equal that are not.
func canonicalNumber(number string) string {
	mantissa, power, scaled := strings.Cut(strings.ToLower(number), "e")
	exponent := 0
	if scaled {
		parsed, err := strconv.ParseInt(power, 10, 16)
		if err != nil {
			return number
		}
		exponent = int(parsed)
	}
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	significant := strings.TrimLeft(whole+fraction, "0")
	point := len(significant) - len(fraction) + exponent // digits before the decimal point
	digits := strings.TrimRight(significant, "0")

	const maxZeros = 20
	switch zeros := point - len(digits); {
	case digits == "":
		return "0"
	case zeros > maxZeros || point < -maxZeros:
		digits += "e" + strconv.Itoa(zeros)
	case zeros >= 0:
		digits += strings.Repeat("0", zeros)
	case point > 0:
		digits = digits[:point] + "." + digits[point:]
	default:
		digits = "0." + strings.Repeat("0", -point) + digits
	}
	if negative {
		return "-" + digits
	}
	return digits
}
