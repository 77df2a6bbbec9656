package compare

import (
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/diff"
)

// A member is one of the siblings that may change places.
type member struct {
	lines []*line
	name  string // its text's hash, and how many before it in its group have that text
}

// groups returns the side's movable siblings by group, and the groups in the page's order.
func (s *side) groups() (members map[uint64][]member, order []uint64) {
	// With running sums, hashing a sibling costs the same however deep it is nested.
	const base = 0x9E3779B97F4A7C15
	sums, powers := make([]uint64, len(s.content)+1), make([]uint64, len(s.content)+1)
	powers[0] = 1
	for i, l := range s.content {
		sums[i+1], powers[i+1] = sums[i]*base+xxhash.Sum64String(l.key), powers[i]*base
	}
	position := func(index int) int {
		at, _ := slices.BinarySearchFunc(s.content, index, func(l *line, index int) int { return l.index - index })
		return at
	}
	members = map[uint64][]member{}
	seen := map[[2]uint64]int{}
	for _, sibling := range s.doc.Siblings() {
		start, end := position(sibling.Start), position(sibling.End)
		if start == end {
			continue
		}
		if members[sibling.Group] == nil {
			order = append(order, sibling.Group)
		}
		id := [2]uint64{sibling.Group, sums[end] - sums[start]*powers[end-start]}
		seen[id]++
		members[sibling.Group] = append(members[sibling.Group], member{s.content[start:end], strconv.FormatUint(id[1], 36) + " " + strconv.Itoa(seen[id])})
	}
	return members, order
}

// takeReordered takes the siblings that only changed places out of both sides, and returns them as edits.
func takeReordered(old, now *side) (edits []Edit) {
	if !mayHaveMoved(old.content, now.content) {
		return nil
	}
	oldGroups, _ := old.groups()
	newGroups, order := now.groups()
	taken := map[*line]bool{}
	isFree := func(m member) bool { return !slices.ContainsFunc(m.lines, func(l *line) bool { return taken[l] }) }
	for _, group := range order {
		if len(newGroups[group]) < 2 {
			continue
		}
		for _, move := range moves(oldGroups[group], newGroups[group]) {
			from, to := move[0], move[1]
			if !isFree(from) || !isFree(to) || !slices.Equal(identities(from.lines), identities(to.lines)) {
				continue
			}
			for i := range from.lines {
				taken[from.lines[i]], taken[to.lines[i]] = true, true
			}
			edits = append(edits, movedEdits(from.lines, to.lines)...)
		}
	}
	old.content, now.content = without(old.content, taken), without(now.content, taken)
	return edits
}

// mayHaveMoved reports whether both sides have a block between their first difference and their last.
func mayHaveMoved(old, now []*line) bool {
	for len(old) > 0 && len(now) > 0 && old[0].key == now[0].key {
		old, now = old[1:], now[1:]
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1].key == now[len(now)-1].key {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	had := make(map[string]bool, len(old))
	for _, l := range old {
		had[l.key] = true
	}
	return slices.ContainsFunc(now, func(l *line) bool { return had[l.key] })
}

// moves pairs the members that both groups have, and that are out of order.
func moves(old, now []member) (pairs [][2]member) {
	names := func(members []member) (all []string) {
		for _, m := range members {
			all = append(all, m.name)
		}
		return all
	}
	oldNames, newNames := names(old), names(now)
	if len(old) < 2 || slices.Equal(oldNames, newNames) {
		return nil
	}
	displaced := make(map[string]member, len(old))
	for _, m := range old {
		displaced[m.name] = m
	}
	for _, kept := range diff.Common(oldNames, newNames) {
		delete(displaced, oldNames[kept.Old])
	}
	for _, to := range now {
		if from, ok := displaced[to.name]; ok {
			pairs = append(pairs, [2]member{from, to})
		}
	}
	return pairs
}
