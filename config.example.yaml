# whatsnew's configuration, with every key. All of them are optional; one that is
# commented out shows its default or an example. `whatsnew validate` checks this
# file, and docs/configuration.md explains it.
#
# ${NAME} in a value comes from the environment, or from a systemd credential.
# Put quotes around a value that starts with @, * or #.

# Without `database`, whatsnew runs a private PostgreSQL under state_dir.
#database: postgres://whatsnew:${DB_PASSWORD}@db.example.org/whatsnew
#state_dir: /var/lib/whatsnew

# How a webmaster can reach you. It goes into the User-Agent.
#contact: mailto:ops@example.org

# For schedules and digests. The default is the machine's.
#timezone: Europe/Berlin

# Fetched while passes and deliveries make progress, for a dead man's switch.
#heartbeat: https://hc.example.org/ping/${HEARTBEAT_ID}

# The browser for `render: true`. The default is found in PATH.
#chromium: /usr/bin/chromium

# For every site. These are the built-in values.
defaults:
  schedule: "@every 6h"  # or "@daily", or five cron fields: "30 6 * * MON-FRI"
  depth: 20              # the start page is level 0, so 0 watches it alone
  scope: path            # path: below the start URL; host: its whole origin
  max_pages: 100000
  max_size: 32MB         # of a body, after decompression
  timeout: 60s           # for a whole request
  delay: 1s              # between requests to a host, across all its sites
  connections: 1         # requests to a host at once
  budget: auto           # most requests in a pass; 0 is no limit
  verify_every: 7d       # each page is downloaded in full this often
  fail_after: 2          # failed passes in a row before you are told
  strict: false          # true: every difference in visible text is news
  keep: forever          # how long changes are kept, such as 2y
  keep_minor: 10         # how many of a run of minor versions are kept

sites:
  # A section of a site. A URL is all that a site needs.
  #- url: https://example.org/docs/
  #  name: docs
  #  tags: [work]                         # to group sites by on the web
  #  include: ["/docs/v2/*"]
  #  exclude: ["/docs/v2/drafts/*", "*?print=*"]
  #  document_hosts: [files.example.org]  # watch documents linked there too
  #  public: true                         # anyone may subscribe on the web

  # One part of one page.
  #- url: https://shop.example.org/kettle
  #  name: kettle
  #  schedule: "@every 30m"
  #  depth: 0
  #  select: "#product"                   # CSS, or XPath if it starts with / or (
  #  ignore: [.reviews]
  #  ignore_text: ['\d+ people are looking']
  #  charset: windows-1252                # if the site declares none, or the wrong one

  # Part of a JSON answer. The key is sent, but never stored or shown.
  #- url: https://api.example.org/plans?key=${API_KEY}
  #  name: plans
  #  depth: 0
  #  jq: .plans
  #  method: POST                         # for one page; the default is GET
  #  body: {query: "{ plans { name price } }"}

  # A page that scripts fill, loaded in headless Chromium.
  #- url: https://app.example.org/status
  #  depth: 0
  #  render: true
  #  wait_for: .incident-list
  #  steps: [{fill: "#region", with: EU}, {click: "#show"}, {wait: .incident}, {scroll: end}]
  #  screenshot: true                     # keep a picture of each version
  #  paused: true                         # keeps its history, and is not visited

  # A private site. Credentials go to its own origin only.
  #- url: https://wiki.corp.example/
  #  name: wiki
  #  auth: {username: watcher, password: "${WIKI_PASSWORD}"}
  #  headers: {Accept-Language: en}
  #  ca_file: corp-ca.pem                 # relative to this file
  #  client_cert: watcher.pem
  #  client_key: watcher.key
  #  proxy: http://proxy.corp.example:3128
  #  allow_private: true                  # may lead to other private hosts
  #  robots: ignore                       # only for a site that you own

  # A site behind a sign-in form.
  #- url: https://club.example.org/members/
  #  login: {url: /login, username: ann, password: "${CLUB_PASSWORD}", fields: {remember: "1"}}

#smtp:
#  host: mail.example.org
#  port: 587
#  tls: starttls                          # starttls, tls or none
#  username: news
#  password: ${SMTP_PASSWORD}
#  # In place of password, for Microsoft 365 or Gmail:
#  # oauth: {token_url: "https://login.example.org/token", client_id: news, client_secret: "${OAUTH_SECRET}"}
#  helo: news.example.org                 # the name to greet the server with
#  from: What's new <news@example.org>
#  min_gap: 15m                           # between unscheduled mails to one address

subscriptions:
  # A weekly digest of some of the news.
  #- email: team@example.org
  #  name: team
  #  schedule: "0 8 * * MON"              # without one: as soon as there is news
  #  timezone: America/New_York
  #  sites: [docs, kettle]
  #  kinds: [new, changed]
  #  keywords: [deadline, price]
  #  health: false                        # no word of failing sites

  # Every change as signed JSON.
  #- webhook: https://hooks.example.org/in
  #  secret: ${HOOK_SECRET}               # whsec_ and then base64

  # A chat channel: slack, discord, teams, ntfy or apprise.
  #- webhook: ${SLACK_WEBHOOK}
  #  format: slack
  #  when: [{added: in stock}, {below: 40}]  # only changes that meet one of these

  # A body of your own.
  #- webhook: https://tickets.example.org/api/new
  #  template: ticket.tmpl
  #  headers: {Authorization: "Bearer ${TICKET_TOKEN}"}

web:
  listen: 127.0.0.1:8080                  # or off
  #base_url: https://news.example.org     # for the links in digests
  #token: ${WEB_TOKEN}                    # otherwise generated: see `whatsnew token`
