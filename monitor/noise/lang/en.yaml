# Phrases by concept, in lower case; phrases.go says what each concept is. A # stands for a
# number, and a final * for any ending of the word.
accept: [accept*, i accept, agree*, i agree, "yes, i agree", allow*, reject*, decline*, deny, refuse*, got it, ok, okay, understand*,
  i understand, only necessary, only essential, only allow]
cookies: [cookie*, your privacy, consent*, tracking technolog*]
dismiss: [x, close, dismiss, "no", no thanks, "no, thanks", not now, maybe later]
command: [copy, copied, copy link, copy code, copy page, copy to clipboard, share, tweet, print, print this page, close, dismiss, menu,
  open menu, close menu, search, top, back to top, scroll to top, edit this page, next, previous, prev, next page, previous page, older,
  newer, older posts, newer posts, older entries, newer entries, load more, show more, show less, expand all, collapse all,
  cookie settings, cookie preferences, manage cookies, log in, login, sign in, ask ai, view as markdown, copy as markdown,
  select language, give feedback, send feedback, accessibility menu, open chat, chat with us]
command_opening: [skip to, jump to, share on, toggle, copy for]
related: [related, similar, recommended, suggested, popular, trending, most read, most popular, most viewed, most shared, most commented,
  you may like, you may also, you might like, you might also, you may be interested, you might be interested, customers also,
  customers who, people also, readers also, frequently bought, recently viewed, read next, up next, keep reading, continue reading,
  more from, more like this, more to read, more to explore, more topics, random]
rotating: [quote of the day, tip of the day, fact of the day, thought of the day, joke of the day, word of the day, random quote,
  random fact, random tip, did you know]
widget: [was this helpful, was this page helpful, was this article helpful, was this answer helpful, was this information helpful,
  was this useful, was this page useful, is this page useful, is this page helpful, did this page help, did this article help,
  did this answer your question, "# out of # found this helpful", "# of # people found this helpful", thanks for your feedback,
  thank you for your feedback, thanks for the feedback, advertisement, sponsored, loading, table of contents, on this page,
  in this article, share, share this, share this page, share this post, share this article]
step: [next, prev, previous, next page, previous page, next post, previous post, next article, previous article, next chapter,
  previous chapter, next section, previous section, next topic, previous topic, next story, previous story]
paging: [page, pages, of, next, previous, prev, first, last, older, newer, posts]
list_size: ["# posts", "# post", "# articles", "# results", "# entries", "# items", "# products", "# pages", "# topics", "# docs",
  "showing #", "displaying #"]
browser: [javascript, browser]
copyright: [©, all rights reserved, "copyright #", "(c) #"]
needs_scripts: [enable javascript, turn on javascript, activate javascript, requires javascript, needs javascript, without javascript,
  javascript is required, javascript is disabled, javascript must be]
loading: [loading, please wait]
sign_in: [log in, login, log on, sign in, sign-in]
challenge_title: [just a moment, "one moment, please", one moment please, attention required, access denied,
  access to this page has been denied, pardon our interruption, are you human, are you a human, are you a robot, human verification,
  bot verification, robot check, security check, security checkpoint, checking your browser, "making sure you're not a bot",
  verifying you are human, request rejected, client challenge, captcha, ddos-guard, vercel security checkpoint]
challenge_text: [checking your browser, checking if the site connection is secure, you are human, "you're human", you are a human,
  you are not a robot, "you're not a robot", you are not a bot, "you're not a bot", enable javascript and cookies to continue,
  please enable js and disable, unusual traffic from your, incapsula incident id, complete the security check to,
  your request is being verified]
apology: [oops, sorry, whoops, uh oh, uh-oh, error, http]
not_found: [this page does not exist anymore, this page no longer exists,
  not found, page not found, file not found, article not found, product not found, document not found, content not found,
  page does not exist, "page doesn't exist", this page does not exist, "this page doesn't exist", this page could not be found,
  the page could not be found, the page cannot be found, "that page can't be found", page could not be found]
not_found_text: [page you requested was not found, page you requested could not be found, page you requested does not exist,
  you are looking for does not exist, "you are looking for doesn't exist", "you're looking for doesn't exist",
  you are looking for could not be found, you are looking for cannot be found, "you're looking for can't be found",
  you were looking for does not exist, "you were looking for doesn't exist", you are looking for no longer exists,
  we could not find the page, "we couldn't find the page", "we couldn't find that page", we cannot find the page,
  "we can't find the page", "we can't find that page"]
outage: [down for maintenance, down for scheduled maintenance, under maintenance, undergoing maintenance, scheduled maintenance,
  performing maintenance, maintenance mode, error establishing a database connection, critical error on this website, fatal error,
  internal server error, bad gateway, gateway timeout, gateway time-out, service unavailable, service temporarily unavailable]
generated: [generated, page generated, page made, page served,
  this page was generated, documentation generated, automatically generated, last generated,
  rendered, page rendered, site built, last built, page built, cached, page cached, retrieved, printed, accessed]
built: [built, build date, build time, compiled, deployed]
updated: [updated, last updated, last update, page updated, page last updated, this page was last updated, this page was last edited,
  this page was last modified, modified, last modified, edited, last edited, published, last published, refreshed, last refreshed,
  last refresh, checked, last checked, last check, synced, last synced, as of, data as of, status as of, correct as of, current time,
  server time, current date and time, local time, time now, the time is now, today is, "today's date", it is currently, it is now]
posted: [posted, published, updated, edited, added, asked, answered, modified, active, last post, last reply, last seen, joined]
preposition: ["on", at, is, was, in]
took: [generated in, rendered in, page made in, page created in, page loaded in, page served in, page processed in, page built in,
  generation time, render time, execution time, page load time, page took]
countdown: [ends in, starts in, closes in, expires in, refresh in, refreshes in, refreshing in, next update in, left, remaining]
request_id: [request, request id, request-id, request_id, ray id, trace id, trace, session id, session, correlation id, build, site build,
  build id, build hash, deploy id, deployment, served by]
counter: [view, views, page views, pageviews, total views, post views, viewed, hits, reads, like, likes, comment, comments, reply,
  replies, response, responses, recommendations, followers, reputation, karma, visitors since, hits since, visitor number,
  visitor count, you are visitor number, you are visitor, share, shares, favourites, favorites, upvotes, visits]
no_comments: [leave a comment, no comments, add a comment, one comment]
audience: ["# users online", "# user online", "# people online", "# visitors online", "# guests online", "# members online",
  "# people are viewing this", "# people viewing this", "# people are looking at this", "# people are viewing",
  "# others are viewing this", "# people are viewing this right now", "# people are viewing this product", "there are # users online",
  "in total there are # users online", "there are currently # users online", "users online: #", "online now: #", "we have # guests",
  "# online"]
bound: [than, least, most, within, to, from, since, before, until]
one: [a, an, one, a few, several]
roughly: [about, over, almost, less than]
age_seconds: [just now, a moment ago, moments ago, "# secs ago", "# sec ago"]
age_minutes: ["# mins ago", "# min ago"]
age_hours: ["# hrs ago", "# hr ago"]
street: [street, road, avenue, lane, square, boulevard, drive, po box, suite]
counter_line: ["posts: #",
  "read # times", "topic read # times", "viewed # times", "this page has been viewed # times",
  "this page has been accessed # times", "you are visitor no. #", "# people like this"]
traffic: [visitor statistics, site statistics, visitor counter, hit counter, who is online, "who's online"]
weather: [weather, current weather, "today's weather"]
name_day: [name day]
today: [today is, "today's date"]
sky: [sun*, cloud*, rain*, snow*, clear, overcast, fog*, mist*, showers, drizzle, wind*, partly, mostly, light, fair]
status: [open today, open now, closed, in stock, out of stock, sold out, fully booked, unavailable, cancelled, canceled, suspended, postponed]
