package scope

import "strings"

// isAction reports whether asking for an address would do something. The path,
// the part of it under the site's folder and the query are in lower case.
func isAction(path, own, query string) bool {
	for name, value := range parameters(query) {
		if isActionParameter(name, value) {
			return true
		}
	}
	previous := ""
	for rest := strings.TrimPrefix(own, "/"); rest != ""; {
		var segment string
		segment, rest, _ = strings.Cut(rest, "/")
		next, _, _ := strings.Cut(rest, "/")
		word := squeeze(stem(segment))
		// A manual has pages about logging out and deleting; an action has something to act on.
		hasTarget := query != "" || isID(previous) && !isDated(path) || isID(next) || isActionObject(previous)
		switch {
		case isCommand(word) && (hasTarget || rest == "" && !isInManual(path)):
			return true
		case isVerb(word) && hasTarget && (query != "" || !isInManual(path)):
			return true
		case (word == "delete" || word == "reply") && path == "/"+segment && extension(segment) != "html":
			return true
		}
		previous = segment
	}
	return false
}

func isActionParameter(name, value string) bool {
	switch name = squeeze(name); name {
	case "action", "act", "do", "mode", "op", "task", "cmd", "func", "route", "controller":
		word := squeeze(value[strings.LastIndexAny(value, "./")+1:]) // task=user.logout, route=account/logout
		return isCommand(word) || isVerb(word) || isWikiVerb(word)
	case "replytocom", "replyto", "removeitem", "delete", "remove", "wpnonce", "sesskey", "csrf", "csrftoken":
		return true
	case "title": // MediaWiki
		return value == "special:userlogout"
	}
	return isCommand(name)
}

// isCommand knows the words that are an action by themselves.
func isCommand(word string) bool {
	switch word {
	case "logout", "logoff", "signout", "signoff", "userlogout", "special:userlogout", "abmelden", "deconnexion", "unsubscribe",
		"addtocart", "addtobasket", "addtobag", "addcart", "add2cart", "cartadd", "buynow", "emptycart", "removefromcart",
		"addtowishlist", "addtocompare", "newreply", "postreply", "deleteaccount", "deletepost", "deletecomment", "markread":
		return true
	}
	return false
}

// isVerb knows the words that are an action when they have a target.
func isVerb(word string) bool {
	switch word {
	case "add", "delete", "del", "destroy", "remove", "trash", "clear", "edit", "reply", "vote", "upvote", "downvote",
		"like", "unlike", "follow", "unfollow", "flag", "revert", "rollback", "purge", "cancel", "approve":
		return true
	}
	return false
}

// isWikiVerb knows what wikis offer to do with a page for one who is signed in. In a path these words are ordinary.
func isWikiVerb(word string) bool {
	switch word {
	case "watch", "unwatch", "markpatrolled", "protect", "unprotect", "move", "subscribe":
		return true
	}
	return false
}

func isActionObject(segment string) bool {
	switch segment {
	case "cart", "basket", "wishlist", "account", "comment", "comments", "admin":
		return true
	}
	return false
}

func isInManual(path string) bool {
	for segment := range strings.SplitSeq(folder(path), "/") {
		switch segment {
		case "doc", "docs", "documentation", "manual", "reference", "ref", "guide", "guides", "help", "support", "kb", "faq",
			"tutorial", "tutorials", "commands", "cli", "tag", "tags", "category", "glossary":
			return true
		}
	}
	return false
}

// isDated reports whether a path holds a year and a month, as a blog post's does.
func isDated(path string) bool {
	_, _, found := findMonth(path)
	return found
}

func isID(segment string) bool { return isNumber(segment) || isToken(segment) || isUUID(segment) }

// stem returns a segment less its extension and parameters.
func stem(segment string) string {
	if end := strings.IndexAny(segment, ".;"); end >= 0 {
		return segment[:end]
	}
	return segment
}

// squeeze makes log-out, log_out and logout one word.
func squeeze(word string) string {
	const longestKnown = 20
	if len(word) > longestKnown {
		return word
	}
	return strings.ReplaceAll(strings.ReplaceAll(word, "-", ""), "_", "")
}
