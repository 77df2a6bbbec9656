package render

import "testing"

func TestHasEmptyMount(t *testing.T) {
	const above, below = `<title>Shop</title><header><nav><a href=/>Home</a></nav></header>`, `<footer>© Example Inc. All rights reserved.</footer><script>start()</script>`
	for middle, want := range map[string]bool{
		`<div id="root"></div>`: true,
		`<h1>Plans</h1><main><div class="spinner"><svg><title>Wait</title></svg></div>Loading…</main>`: true,
		`<app-root><noscript>This page needs scripts to show anything.</noscript></app-root>`:          true,

		``:                                       false,
		`<div id="root"><div></div>Closed</div>`: false,
		`<main><img src="menu.png"></main>`:      false,
		`<main>Loading bay 3 is closed until Monday</main>`:                                            false,
		`<p>We are open from nine to five on every day but Sunday and Monday.</p><div id="app"></div>`: false,
	} {
		if got := HasEmptyMount([]byte(above + middle + below)); got != want {
			t.Errorf("%s gives %v", middle, got)
		}
	}
}
