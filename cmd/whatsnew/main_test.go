package main

import (
	"testing"

	"whatsnew/cmd/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m, main) }
