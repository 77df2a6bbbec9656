package ui

// A control is how a key is entered.
type control string

const (
	textBox  control = "text"
	list     control = "list" // an item a line
	checkbox control = "checkbox"
	choice   control = "choice"
	password control = "password"
)

// field is one input of the form for a site.
type field struct {
	Key     string
	Control control
	Label   string
	Hint    string
	Options [][2]string // of a choice: value and label

	Value, Placeholder, Problem string
}

// group is a part of the form. All but the first can be folded away.
type group struct {
	Title, Summary string
	Fields         []*field
	Open           bool
}

// The inputs for credentials, which are not the keys that they become.
const (
	usernameField = "username"
	passwordField = "password"
	headersField  = "headers"
	proxyField    = "proxy"
)

func siteFields() []*group {
	f := func(key string, control control, label, hint string, options ...[2]string) *field {
		return &field{Key: key, Control: control, Label: label, Hint: hint, Options: options}
	}
	return []*group{
		{Fields: []*field{
			f("url", textBox, "Address", "The page to start from. Pages under it are found and watched."),
			f("name", textBox, "Name", "Shown in digests. Without one, the address is used."),
			f("schedule", textBox, "Schedule", "Such as @every 30m, @daily, or cron: 0 8 * * MON."),
			f("depth", textBox, "Depth", "How many links to follow from the start page. 0 watches that page alone."),
			f("public", checkbox, "Public", "Anyone may subscribe to this site and read its feed."),
		}},
		{Title: "What is compared", Summary: "Menus, footers and clocks are left out already", Fields: []*field{
			f("select", list, "Only these parts", "CSS selectors, or XPath; one a line."),
			f("ignore", list, "Leave out these parts", "CSS selectors, or XPath; one a line."),
			f("ignore_text", list, "Leave out this text", "Regular expressions; one a line."),
			f("jq", textBox, "Part of a JSON document", "A jq filter, such as .releases[].version."),
			f("strict", checkbox, "Strict", "Every difference in visible text is news."),
			f("render", checkbox, "Render in a browser", "For pages whose text is filled in by scripts. Needs Chromium."),
			f("wait_for", textBox, "When rendering, wait for", "A CSS selector."),
		}},
		{Title: "Which pages", Summary: "Scope and limits", Fields: []*field{
			f("scope", choice, "Scope", "", [2]string{"path", "Under the start page’s path"}, [2]string{"host", "The whole host"}),
			f("max_pages", textBox, "Most pages", ""),
			f("include", list, "Only these paths", "Such as /docs/v2/*; one a line."),
			f("exclude", list, "Not these paths", "Such as */print/*; one a line."),
			f("document_hosts", list, "Documents on other hosts", "Hosts whose PDF and Office files, linked from here, are watched."),
			f("robots", choice, "robots.txt", "", [2]string{"obey", "Obey it"}, [2]string{"ignore", "Ignore it: this site is mine"}),
		}},
		{Title: "Requests and history", Summary: "Pace, patience and what is kept", Fields: []*field{
			f("delay", textBox, "Delay", "Between requests to the host."),
			f("connections", textBox, "Connections", "Requests to the host at once."),
			f("budget", textBox, "Budget", "Most requests in a pass: auto, a number, or 0 for no limit."),
			f("timeout", textBox, "Timeout", "For a whole request."),
			f("max_size", textBox, "Largest download", "Larger files are compared by date and size."),
			f("verify_every", textBox, "Download in full every", "Catches servers that wrongly say “not modified”."),
			f("fail_after", textBox, "Report a failure after", "Passes in a row."),
			f("keep", textBox, "Keep changes for", "Such as 90d, or forever."),
			f("keep_minor", textBox, "Minor versions kept", "Of each run of them."),
			f("allow_private", checkbox, "Allow private addresses", "Follow links to other hosts on a private network."),
		}},
		{Title: "Credentials", Summary: "Never shown again once entered", Fields: []*field{
			f(usernameField, textBox, "User name", "For HTTP basic authentication."),
			f(passwordField, password, "Password", ""),
			f(headersField, list, "Headers", "Such as X-Api-Key: 1234; one a line. Sent only to the site itself."),
			f(proxyField, password, "Proxy", "Such as http://proxy.example.org:3128."),
		}},
	}
}

func (f *field) isCredential() bool {
	return f.Key == usernameField || f.Key == passwordField || f.Key == headersField || f.Key == proxyField
}
