openapi: 3.1.0
info:
  title: whatsnew
  version: "1"
  description: >-
    Changes, sites, pages and deliveries. A list ends with `next`: pass it as `cursor`,
    with the same filters, for the rest. It is null at the end.
servers: [{url: .}]
security: [{token: []}]

paths:
  /openapi.json:
    get:
      operationId: getOpenAPI
      summary: This document
      responses:
        "200": {description: The document, content: {application/json: {schema: {type: object, required: [openapi, paths]}}}}
        default: &error {$ref: "#/components/responses/Error"}

  /changes:
    get:
      operationId: listChanges
      summary: Changes, the latest detected first
      parameters:
        - &sites {name: site, in: query, description: Names of sites, schema: {type: array, items: &string {type: string}}}
        - {name: kind, in: query, description: "`changed` includes `sitewide`", schema: {type: array, items: {$ref: "#/components/schemas/Kind"}}}
        - {name: since, in: query, description: "A day in the configured time zone, or an RFC 3339 time", schema: *string}
        - {name: until, in: query, description: "A day, which is included, or a time, which is not", schema: *string}
        - &limit {$ref: "#/components/parameters/limit"}
        - &cursor {$ref: "#/components/parameters/cursor"}
      responses:
        "200":
          description: Changes
          content:
            application/json:
              schema:
                type: object
                required: [changes, next]
                properties:
                  changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
                  next: &next {type: [string, "null"]}
        default: *error
  /changes/{id}:
    parameters: [&id {name: id, in: path, required: true, schema: &int64 {type: integer, format: int64}}]
    get:
      operationId: getChange
      summary: One change, with the versions that it lies between
      responses:
        "200":
          description: The change. A number is 0 where there is no page or no version.
          content:
            application/json:
              schema:
                type: object
                required: [change, page_id, from_version, to_version]
                properties:
                  change: {$ref: "#/components/schemas/Change"}
                  page_id: *int64
                  from_version: &integer {type: integer}
                  to_version: *integer
        default: *error
  /search:
    get:
      operationId: search
      summary: Current pages that hold some words, best first
      parameters:
        - {name: q, in: query, required: true, description: 'Words, "phrases", and -words to leave out', schema: *string}
        - *sites
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 20}}
        - *cursor
      responses:
        "200":
          description: Pages
          content:
            application/json:
              schema:
                type: object
                required: [results, next]
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Hit"}}
                  next: *next
        default: *error

  /sites:
    get:
      operationId: listSites
      summary: Stored sites
      parameters:
        - {name: q, in: query, description: Part of a name or an address, schema: *string}
        - {name: health, in: query, description: "A state of health, or `trouble` for both failing and troubled", schema: *string}
        - {name: tag, in: query, schema: *string}
        - {name: sort, in: query, description: "`health` puts the worst first", schema: {type: string, enum: [name, health], default: name}}
        - *limit
        - *cursor
      responses:
        "200":
          description: Sites
          content:
            application/json:
              schema:
                type: object
                required: [sites, next]
                properties:
                  sites: {type: array, items: {$ref: "#/components/schemas/Site"}}
                  next: *next
        default: *error
    post:
      operationId: addSite
      summary: Add a site, whose first pass begins at once
      requestBody: {required: true, content: &keys {application/json: {schema: {$ref: "#/components/schemas/Keys"}}}}
      responses:
        "201": &report {description: The site, content: {application/json: {schema: {$ref: "#/components/schemas/SiteReport"}}}}
        default: *error
  /sites/{site}:
    parameters: [&site {name: site, in: path, required: true, description: "An id, or a percent-encoded name", schema: *string}]
    get:
      operationId: getSite
      summary: A site with its settings and figures
      responses: {"200": *report, default: *error}
    patch:
      operationId: editSite
      summary: Replace the keys that are given, and remove those that are null
      description: >-
        `{"paused": true}` pauses, and stops a pass that is under way. Of `auth` and `login`, the parts that
        are not given are kept. 409 for a site from the configuration file.
      requestBody: {required: true, content: *keys}
      responses: {"200": *report, default: *error}
    delete:
      operationId: deleteSite
      summary: Delete a site that was added on the web, with its history
      responses: {"204": {description: Deleted}, default: *error}
  /sites/{site}/check:
    parameters: [*site]
    post:
      operationId: checkSite
      summary: Ask for a pass now
      responses: {"202": {description: Asked for}, default: *error}
  /sites/{site}/ignore:
    parameters: [*site]
    post:
      operationId: ignorePart
      summary: Leave a part out of every page of the site
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [selector]
              properties: {selector: *string, dry_run: {type: boolean, description: "Save nothing, and give the effect"}}
      responses:
        "200":
          description: Nothing is saved for a site from the configuration file; `yaml` is what to write there.
          content:
            application/json:
              schema:
                type: object
                required: [saved, yaml]
                properties:
                  saved: &boolean {type: boolean}
                  yaml: *string
                  description: {type: string, description: "What the selector finds, in plain words"}
                  effect: {$ref: "#/components/schemas/Effect"}
        default: *error
    delete:
      operationId: unignorePart
      summary: Take a selector out of the site's `ignore`
      parameters: [{name: selector, in: query, required: true, schema: *string}]
      responses: {"204": {description: The part is compared again}, default: *error}
  /sites/{site}/noise:
    parameters: [*site]
    get:
      operationId: listNoise
      summary: The places that have been seen to vary by themselves, oldest first
      responses:
        "200":
          description: Places
          content:
            application/json:
              schema: {type: object, required: [places], properties: {places: {type: array, items: {$ref: "#/components/schemas/Place"}}}}
        default: *error
  /sites/{site}/noise/{place}:
    parameters: [*site, {name: place, in: path, required: true, schema: *string}]
    patch:
      operationId: reportNoise
      summary: Make a place's differences news, or minor again
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [reported], properties: {reported: *boolean}}}}
      responses:
        "200": {description: The place, content: {application/json: {schema: {$ref: "#/components/schemas/Place"}}}}
        default: *error
  /sites/{site}/preview:
    parameters: [*site]
    post:
      operationId: previewSite
      summary: Fetch a page under the site's settings, with any keys changed, and store nothing
      parameters: [&page {name: page, in: query, description: "An address; by default the start page", schema: *string}]
      requestBody: {content: *keys}
      responses:
        "200": &preview {description: The text and the links, content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}}
        default: *error
  /preview:
    post:
      operationId: preview
      summary: Fetch a page of a site that is not added yet, and store nothing
      parameters: [*page]
      requestBody: {required: true, content: *keys}
      responses: {"200": *preview, default: *error}
  /sites/{site}/passes:
    parameters: [*site]
    get:
      operationId: listPasses
      summary: A site's passes, newest first
      parameters: [*limit, *cursor]
      responses:
        "200":
          description: Passes
          content:
            application/json:
              schema:
                type: object
                required: [passes, next]
                properties:
                  passes: {type: array, items: {$ref: "#/components/schemas/Pass"}}
                  next: *next
        default: *error
  /sites/{site}/pages:
    parameters: [*site]
    get:
      operationId: listPages
      summary: A site's pages, in the order found
      parameters:
        - {name: state, in: query, schema: {$ref: "#/components/schemas/State"}}
        - {name: q, in: query, description: Part of an address, schema: *string}
        - *limit
        - *cursor
      responses:
        "200":
          description: Pages
          content:
            application/json:
              schema:
                type: object
                required: [pages, next]
                properties:
                  pages: {type: array, items: {$ref: "#/components/schemas/Page"}}
                  next: *next
        default: *error

  /pages/{id}:
    parameters: [*id]
    get:
      operationId: getPage
      summary: One page
      responses:
        "200": {description: The page, content: {application/json: {schema: {$ref: "#/components/schemas/Page"}}}}
        default: *error
  /pages/{id}/versions:
    parameters: [*id]
    get:
      operationId: listVersions
      summary: A page's versions, newest first
      parameters: [{name: minor, in: query, description: List the minor ones too, schema: *boolean}, *limit, *cursor]
      responses:
        "200":
          description: Versions
          content:
            application/json:
              schema:
                type: object
                required: [versions, next]
                properties:
                  versions: {type: array, items: {$ref: "#/components/schemas/Version"}}
                  next: *next
        default: *error
  /pages/{id}/versions/{version}:
    parameters: [*id, &version {name: version, in: path, required: true, schema: *integer}]
    get:
      operationId: getVersion
      summary: A version's text under the site's present filters
      parameters: [&start {name: start, in: query, description: "Of over 5,000 blocks, the first to give, counted from 1", schema: *integer}]
      responses:
        "200":
          description: The version
          content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Version"}, {$ref: "#/components/schemas/Text"}]}}}
        default: *error
  /pages/{id}/versions/{version}/raw:
    parameters: [*id, *version]
    get:
      operationId: getBody
      summary: A version byte for byte, as a download
      responses:
        "200": {description: The body, content: {application/octet-stream: {}}}
        default: *error
  /pages/{id}/at:
    parameters: [*id]
    get:
      operationId: getVersionAt
      summary: The version that was the latest on a date, at whatever address the page then had
      parameters: [{name: date, in: query, required: true, description: "A time, or a day, which stands for its end", schema: *string}]
      responses:
        "200": {description: The version, content: {application/json: {schema: {$ref: "#/components/schemas/Proof"}}}}
        default: *error
  /pages/{id}/diff:
    parameters: [*id]
    get:
      operationId: compareVersions
      summary: Two versions compared under the site's present filters
      parameters:
        - {name: from, in: query, description: "By default the version before `to` or, without that, before the last change", schema: *integer}
        - {name: to, in: query, description: "By default the latest that was news or, with `minor`, the latest", schema: *integer}
        - {name: minor, in: query, description: Count minor versions and differences too, schema: *boolean}
        - {name: whole, in: query, description: Leave no gaps, schema: *boolean}
        - *start
      responses:
        "200": {description: The comparison, content: {application/json: {schema: {$ref: "#/components/schemas/Comparison"}}}}
        default: *error

  /subscriptions:
    get:
      operationId: listSubscriptions
      summary: Subscriptions, oldest first
      parameters: [{name: q, in: query, description: Part of a name or a destination, schema: *string}, *limit, *cursor]
      responses:
        "200":
          description: Subscriptions
          content:
            application/json:
              schema:
                type: object
                required: [subscriptions, next]
                properties:
                  subscriptions: {type: array, items: {$ref: "#/components/schemas/Subscription"}}
                  next: *next
        default: *error
    post:
      operationId: addSubscription
      summary: Add a subscription, which starts from now
      requestBody: &subscriptionKeys
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: true
              description: A subscription's keys as in the configuration file, but for `template` and variables
      responses:
        "201": &subscription
          description: The subscription
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
        default: *error
  /subscriptions/{id}:
    parameters: [*id]
    get:
      operationId: getSubscription
      summary: One subscription, with its settings if the operator added it here
      responses: {"200": *subscription, default: *error}
    patch:
      operationId: editSubscription
      summary: Replace the keys that are given; null removes one
      requestBody: *subscriptionKeys
      responses: {"200": *subscription, default: *error}
    delete:
      operationId: removeSubscription
      summary: End a subscription that is not from the configuration file
      responses: {"204": {description: Ended}, default: *error}
  /subscriptions/{id}/test:
    parameters: [*id]
    post:
      operationId: testSubscription
      summary: Send a sample digest now; 422 gives the cause if it was not sent
      responses: {"204": {description: Sent}, default: *error}
  /digests:
    get:
      operationId: listDigests
      summary: The delivery log, newest first
      parameters:
        - {name: subscription, in: query, description: A subscription's id, schema: *int64}
        - {name: unsent, in: query, description: Only pending and failed digests, schema: *boolean}
        - *limit
        - *cursor
      responses:
        "200":
          description: Digests
          content:
            application/json:
              schema:
                type: object
                required: [digests, next]
                properties:
                  digests: {type: array, items: {$ref: "#/components/schemas/Digest"}}
                  next: *next
        default: *error
  /digests/resend:
    post:
      operationId: resendUnsent
      summary: Queue every pending and failed digest; 409 if there is none
      parameters: [{name: subscription, in: query, description: A subscription's id, schema: *int64}]
      responses: {"202": {description: Queued}, default: *error}
  /digests/{id}/discard:
    parameters: [*id]
    post:
      operationId: discardDigest
      summary: Delete a digest that has not been sent
      responses: {"204": {description: Deleted}, default: *error}
  /digests/{id}/resend:
    parameters: [*id]
    post:
      operationId: resendDigest
      summary: Queue a digest to be sent again
      responses: {"202": {description: Queued}, default: *error}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "`whatsnew token` prints it."}
  parameters:
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
    cursor: {name: cursor, in: query, description: The `next` of the previous answer, schema: *string}
  responses:
    Error:
      description: >-
        400 bad input; 401 no token, or a wrong one; 403 a write from another origin; 404 not found;
        409 a name that is taken, or something that only the configuration file can change; 413 over 256 KB;
        422 a page that can't be fetched or read; 429 too many wrong tokens.
      content: {application/json: {schema: {type: object, required: [error], properties: {error: *string}}}}
  schemas:
    Kind: {type: string, enum: [new, changed, removed, moved, sitewide, failing, recovered, notice]}
    State: {type: string, enum: [watched, failing, removed, skipped]}
    Change:
      type: object
      required: [id, kind, site, url, title, detected_at, added, removed, edits]
      properties:
        id: *int64
        kind: {$ref: "#/components/schemas/Kind"}
        site: *string
        url: *string
        title: *string
        detected_at: &time {type: string, format: date-time}
        added: &strings {type: array, items: *string}
        removed: *strings
        edits:
          type: array
          description: "`removed` and `added` paired up: a cell of a table, or else a block"
          items:
            type: object
            properties:
              section: {type: array, items: *string, description: "Its headings, outermost first"}
              row: {type: string, description: "What names its table row, card or list entry"}
              column: *string
              old: *string
              new: *string
        value:
          type: object
          description: The page's price, or the number that `select` or `jq` picks, where it changed
          required: [from, to]
          properties: {from: &number {type: number}, to: *number, currency: *string}
        truncated: {type: boolean, description: "`added`, `removed` and `edits` are cut short"}
        more_edits: {type: integer, description: How many edits were left out}
        from_url: {type: string, description: Where a moved page was}
        reason: *string
        pages: {type: integer, description: How many pages it is about}
        urls: {type: array, items: *string, description: The first 100 of them}
    Hit:
      type: object
      required: [url, title, snippet, site, page_id]
      properties: {url: *string, title: *string, snippet: *string, site: *string, page_id: *int64, version: {type: integer}}
    Keys:
      type: object
      description: >-
        A site's keys as the configuration file has them. A new site needs `url`. Keys that name local
        files, and ${VARIABLES}, are refused.
      additionalProperties: true
      examples: [{url: "https://example.org/docs/", schedule: "@daily", ignore: [.related]}]
    Site:
      type: object
      required: [id, name, url, source, health, checking, paused, public, tags, schedule, next_run_at, last_pass]
      properties:
        id: *int64
        name: *string
        url: *string
        source: {type: string, enum: [file, web, command]}
        health:
          type: string
          enum: [healthy, troubled, failing, waiting, paused, unscheduled]
          description: >-
            troubled: the last pass could not read the start page. failing: subscribers have been told of a
            failure. waiting: no pass has finished. unscheduled: not in this daemon's configuration.
        checking: {type: boolean, description: A pass is under way or was asked for}
        paused: *boolean
        public: *boolean
        tags: *strings
        schedule: *string
        next_run_at: &maybeTime {type: [string, "null"], format: date-time}
        last_pass: {oneOf: [{$ref: "#/components/schemas/Pass"}, {type: "null"}]}
    SiteReport:
      allOf:
        - $ref: "#/components/schemas/Site"
        - type: object
          required: [settings, credentials, pages, traffic, activity, values]
          properties:
            settings: {$ref: "#/components/schemas/Keys"}
            credentials: {type: array, items: {type: string, enum: [login, auth, headers, proxy]}, description: "Keys that are set, and never shown"}
            pages:
              type: object
              required: [watched, failing, removed, skipped]
              properties: {watched: *integer, failing: *integer, removed: *integer, skipped: *integer}
            traffic:
              type: object
              description: Sums over the last 1,000 passes
              required: [passes, requests, not_modified, bytes, saved_bytes]
              properties: {passes: *integer, requests: *int64, not_modified: *int64, bytes: *int64, saved_bytes: *int64}
            activity:
              type: array
              description: The last 30 days, oldest first
              items: {type: object, required: [date, changes], properties: {date: {type: string, format: date}, changes: *integer}}
            values:
              type: array
              description: The six pages whose values changed last
              items:
                type: object
                required: [page_id, url, title, points, lowest, highest]
                properties:
                  page_id: *int64
                  url: *string
                  title: *string
                  currency: *string
                  points: {type: array, items: {$ref: "#/components/schemas/Point"}, description: Oldest first}
                  lowest: {$ref: "#/components/schemas/Point"}
                  highest: {$ref: "#/components/schemas/Point"}
    Point:
      type: object
      required: [at, value]
      properties: {at: *time, value: *number, change_id: *int64}
    Pass:
      type: object
      required: [pass, started_at, finished_at, baseline, pages, requests, not_modified, bytes, saved_bytes, errors, news, notes]
      properties:
        pass: *integer
        started_at: *time
        finished_at: *maybeTime
        baseline: *boolean
        pages: *integer
        requests: *integer
        not_modified: *integer
        bytes: *int64
        saved_bytes: *int64
        errors: *integer
        news: {type: integer, description: Changes found}
        failure: {type: string, description: Why the start page could not be read}
        warning: {type: string, description: "Why the site is not fully watched, though its start page works"}
        notes: {type: array, items: *string, description: "What was left out, and why"}
    Page:
      type: object
      required: [id, site, url, title, depth, state, version]
      properties:
        id: *int64
        site: *string
        url: *string
        title: *string
        depth: *integer
        state: {$ref: "#/components/schemas/State"}
        reason: {type: string, description: For its state}
        version: {type: integer, description: "The latest; 0 if there is none"}
    Version:
      type: object
      required: [version, fetched_at, size, content_type, minor, page_id, url]
      properties:
        version: *integer
        fetched_at: *time
        size: *int64
        content_type: *string
        minor: *boolean
        reason: {type: string, description: Why it is minor}
        page_id: *int64
        url: *string
    Proof:
      type: object
      required: [at, version, next, checked_before, checked_after, remarks]
      properties:
        at: *time
        version: {$ref: "#/components/schemas/Version"}
        next: {oneOf: [{$ref: "#/components/schemas/Version"}, {type: "null"}]}
        checked_before: *time
        checked_after: *maybeTime
        remarks: {type: array, items: *string, description: "What is known and what is not, in sentences"}
    Place:
      type: object
      required: [id, example, url, reported]
      properties:
        id: *string
        heading: *string
        example: *string
        url: {type: string, description: Where it was seen}
        reported: {type: boolean, description: It has been made news again}
    Effect:
      type: object
      required: [pages, emptied, read, complete, examples]
      properties:
        pages: {type: integer, description: How many lose text}
        emptied: {type: integer, description: How many lose all of their content}
        read: {type: integer, description: How many were tried}
        complete: {type: boolean, description: Those are all that are watched}
        examples:
          type: array
          items:
            type: object
            required: [url, blocks, more]
            properties: {url: *string, blocks: {type: array, items: *string}, more: {type: integer}}
    Text:
      type: object
      required: [title, blocks]
      properties:
        title: *string
        note: {type: string, description: Why it is compared by hash}
        truncated: {type: boolean, description: "There are over 5,000 blocks"}
        start: &first {type: integer, description: "If so, the first that is given"}
        total: &total {type: integer, description: "If so, how many there are"}
        blocks:
          type: array
          items:
            type: object
            required: [text]
            properties:
              text: *string
              kind: {enum: [control, picture, embed, fact], description: Absent for other text}
              is_heading: *boolean
              surroundings: {type: string, description: Why it is not content}
              states: {type: array, items: *string, examples: [[struck out]]}
              links: {type: array, items: {type: object, required: [text, url], properties: {text: *string, url: *string}}}
              selector: {type: string, description: "In a preview, a value for `select` or `ignore` that finds the block"}
              section_selector: {type: string, description: "The same for a heading with all that stands under it"}
        value: {type: object, required: [amount], properties: {amount: {type: number}, currency: *string}}
    Preview:
      allOf:
        - $ref: "#/components/schemas/Text"
        - type: object
          required: [url, links]
          properties:
            url: *string
            warning: *string
            screenshot: {type: string, contentEncoding: base64, contentMediaType: image/png}
            links:
              type: array
              maxItems: 1000
              items: {type: object, required: [url], properties: {url: *string, refusal: {type: string, description: Why it is not followed}}}
    Comparison:
      type: object
      required: [from, to, rows, news, minor]
      properties:
        from: {oneOf: [{$ref: "#/components/schemas/Version"}, {type: "null"}]}
        to: {$ref: "#/components/schemas/Version"}
        news: {type: integer, description: Rows that differ and are not minor}
        minor: {type: integer, description: "Rows that differ and are minor, listed or not"}
        truncated: {type: boolean, description: "There are over 5,000 rows"}
        start: *first
        total: *total
        rows:
          type: array
          items:
            type: object
            required: [op]
            properties:
              op: {type: string, enum: [equal, added, removed, edited, gap]}
              old: *string
              new: *string
              heading: {type: string, description: Of its section}
              parents: {type: array, items: *string, description: "The headings above that, outermost first"}
              row: {type: string, description: "What names its table row, card or list entry"}
              cells: {type: array, items: {type: object, properties: {column: *string, old: *string, new: *string}}}
              is_heading: *boolean
              minor: {type: string, description: Why the difference is not news}
              selector: {type: string, description: What to ignore so as not to see it again}
              blocks: {type: integer, description: Unchanged blocks that a gap stands for}
    Subscription:
      type: object
      required: [id, name, source, destination, schedule, all_sites, sites, state, waiting, pending, failed, next_at, last_sent_at]
      properties:
        id: *int64
        name: *string
        source: {type: string, enum: [file, web, operator], description: "web: they subscribed by themselves; operator: added on the pages or by the API"}
        destination: {type: string, description: A webhook's is masked}
        schedule: *string
        all_sites: *boolean
        sites: {type: array, items: *string, description: Empty if it has all}
        unknown_sites: {type: array, items: *string, description: What the file names and no site is called}
        settings: {type: object, additionalProperties: true, description: Its keys without the secret ones}
        secrets: {type: array, items: *string, description: The secret keys that are set}
        state: {type: string, enum: [active, failing, unsubscribed, absent], description: "absent: not in this daemon's configuration"}
        waiting: {type: integer, description: "Changes that are in no digest yet, before kinds and keywords"}
        pending: {type: integer, description: Digests that are still being tried}
        failed: {type: integer, description: Digests that were given up on}
        cause: *string
        next_at: *maybeTime
        last_sent_at: *maybeTime
    Digest:
      type: object
      required: [id, message_id, subscription_id, subscription, created_at, changes, part, parts, state, attempts, attempted_at, next_attempt_at]
      properties:
        id: *int64
        message_id: {type: string, description: As in webhook-id and Message-ID}
        subscription_id: *int64
        subscription: *string
        created_at: *time
        changes: *integer
        part: *integer
        parts: *integer
        state: {type: string, enum: [pending, sent, failed]}
        attempts: *integer
        attempted_at: *maybeTime
        next_attempt_at: *maybeTime
        cause: {type: string, description: Of the last failure}
