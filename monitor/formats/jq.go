package formats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"whatsnew/monitor/text"

	"github.com/itchyny/gojq"
)

const jqTimeout = 10 * time.Second

// JQ is a compiled jq program. It can read neither files nor the environment,
// and is safe for concurrent use.
type JQ struct {
	source  string
	program *gojq.Code
	present *gojq.Code // true if the program names a member that the input has
}

// CompileJQ compiles a jq program.
func CompileJQ(source string) (*JQ, error) {
	program, err := compileJQ(source)
	if err != nil {
		return nil, fmt.Errorf("jq %q is not a jq program: %w", source, err)
	}
	// The line break ends a comment that the source may end with.
	present, err := compileJQ("any(path(" + source + "\n) as $p | getpath($p[:-1]) | has($p[-1]); .)")
	if err != nil {
		return nil, fmt.Errorf("jq %q: %w", source, err)
	}
	return &JQ{source: source, program: program, present: present}, nil
}

func compileJQ(source string) (*gojq.Code, error) {
	query, err := gojq.Parse(source)
	if err != nil {
		return nil, err
	}
	return gojq.Compile(query)
}

// run gives the program's results for all inputs, of which there is at least one.
func (q *JQ) run(ctx context.Context, inputs []any) ([]any, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, jqTimeout, fmt.Errorf("no result after %s", jqTimeout))
	defer cancel()

	var results []any
	for _, input := range inputs {
		outputs := q.program.RunWithContext(ctx, input)
		for result, ok := outputs.Next(); ok; result, ok = outputs.Next() {
			if err, failed := result.(error); failed {
				if halt, ok := errors.AsType[*gojq.HaltError](err); ok && halt.Value() == nil {
					break
				}
				if ctx.Err() != nil {
					return nil, fmt.Errorf("jq %q: %w", q.source, context.Cause(ctx))
				}
				return nil, fmt.Errorf("jq %q: %s", q.source, shorten(text.Clean(err.Error())))
			}
			if results = append(results, result); len(results) > maxLines {
				return nil, fmt.Errorf("jq %q gives over %d results", q.source, maxLines)
			}
		}
	}

	if len(results) == 0 {
		return nil, fmt.Errorf("jq %q matches nothing (if that may happen, put it in [ ] to compare the list of matches)", q.source)
	}
	if !slices.ContainsFunc(results, func(v any) bool { return v != nil }) {
		// jq gives null both for a member that is null and for one that is gone.
		if present, _ := q.present.RunWithContext(ctx, inputs[0]).Next(); present != true {
			return nil, fmt.Errorf("jq %q matches nothing", q.source)
		}
	}
	return results, nil
}
