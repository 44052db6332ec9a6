# Entry versions, as ADR-0012 of ard-spec proposes them (commit 844de22).
#
# The registry has to hold the entries of ard.json, beside this file. Each scenario first looks for
# them in a `given` check, and is inconclusive without them.
format: 1
scenarios:
  - id: versions/search/latest-only
    description: Of three versions, a search returns only the highest, though another was updated later.
    needs: [search]
    steps:
      - search: &beacon { query: { text: quillwort beacon }, pageSize: 20 }
        pages: 3
        checks:
          - &held
            check: among-first
            identifier: urn:air:versions.example:beacon
            k: 20
            given: true
            requirement: versions.search-latest
            hint: &load the registry has to hold the entries of suites/proposals/versions/ard.json
          - check: at-most
            at: "$.results[?@.identifier == 'urn:air:versions.example:beacon']"
            max: 1
            requirement: versions.search-latest
            hint: keep one version of each identifier, unless the filter has `version`
          - check: each
            at: "$.results[?@.identifier == 'urn:air:versions.example:beacon'].version"
            schema: { const: "2.0.0" }
            requirement: versions.search-latest
            hint: order versions by SemVer precedence

  - id: versions/search/filter-first
    description: A filter that leaves out the latest version gives the highest of the rest, and 1.10.0 is above 1.9.0.
    needs: [search]
    steps:
      - &control { search: *beacon, pages: 3, checks: [*held] }
      - search:
          query: { text: quillwort beacon, filter: { type: [application/mcp-server-card+json] } }
          pageSize: 20
        pages: 3
        checks:
          - check: among-first
            identifier: urn:air:versions.example:beacon
            k: 20
            requirement: versions.search-latest
            hint: apply the filter first, and keep the latest of what is left
          - check: each
            at: "$.results[?@.identifier == 'urn:air:versions.example:beacon'].version"
            schema: { const: "1.10.0" }
            requirement: versions.search-latest
            hint: order versions by SemVer precedence

  - id: versions/search/pre-release
    description: A release is later than its pre-release.
    needs: [search]
    steps:
      - search: { query: { text: quillwort sextant }, pageSize: 20 }
        pages: 3
        checks:
          - check: among-first
            identifier: urn:air:versions.example:sextant
            k: 20
            given: true
            requirement: versions.search-latest
            hint: *load
          - check: each
            at: "$.results[?@.identifier == 'urn:air:versions.example:sextant'].version"
            schema: { const: "3.0.0" }
            requirement: versions.search-latest
            hint: order versions by SemVer precedence

  - id: versions/search/by-date
    description: Versions that are not SemVer are ordered by `updatedAt`.
    needs: [search]
    steps:
      - search: { query: { text: quillwort almanac }, pageSize: 20 }
        pages: 3
        checks:
          - check: among-first
            identifier: urn:air:versions.example:almanac
            k: 20
            given: true
            requirement: versions.search-latest
            hint: *load
          - check: each
            at: "$.results[?@.identifier == 'urn:air:versions.example:almanac'].version"
            schema: { const: "spring" }
            requirement: versions.search-latest
            hint: order by `updatedAt` unless every version is SemVer

  - id: versions/search/version-filter
    description: A `version` filter gives every version that it names.
    needs: [search]
    steps:
      - *control
      - search:
          query: { text: quillwort beacon, filter: { version: ["1.9.0", "1.10.0"] } }
          pageSize: 20
        checks:
          - check: each
            at: $
            schema: &whole { properties: { pageToken: { maxLength: 0 } } }
            given: true
            requirement: versions.search-latest
            hint: the answer did not fit on one page
          - check: each
            at: $.results
            schema:
              contains: &is-beacon
                required: [identifier]
                properties: { identifier: { const: "urn:air:versions.example:beacon" } }
              minContains: 2
            requirement: versions.search-latest
            hint: under a `version` filter, return every version that matches

  - id: versions/search/fields
    description: A result has the `version` and `updatedAt` of its entry.
    needs: [search]
    steps:
      - search: *beacon
        pages: 3
        checks:
          - *held
          - check: each
            at: "$.results[?@.identifier == 'urn:air:versions.example:beacon']"
            schema: { required: [version, updatedAt] }
            requirement: versions.result-fields
            hint: return `version` and `updatedAt` where the entry has them

  - id: versions/explore/once
    description: Seven versions of three identifiers count as three at most.
    needs: [search, explore]
    steps:
      - *control
      - explore:
          query: { text: quillwort, filter: { publisher: [versions.example] } }
          resultType: &publishers { facets: [{ field: publisher }] }
        checks:
          - check: each
            at: &count "$.facets.publisher.buckets[?@.value == 'versions.example'].count"
            schema: { maximum: 3 }
            requirement: versions.explore-once
            hint: count the latest version of each identifier, as Search would return it

  - id: versions/explore/version-filter
    description: Under a `version` filter, each version that matches is counted.
    needs: [search, explore]
    steps:
      - *control
      - explore:
          query:
            text: quillwort beacon
            filter: { publisher: [versions.example], version: ["1.9.0", "2.0.0"] }
          resultType: *publishers
        checks:
          - check: each
            at: *count
            schema: { const: 2 }
            requirement: versions.explore-once
            hint: under a `version` filter, count every version that matches

  - id: versions/list/every-version
    description: List has an item for each version.
    needs: [search, list]
    steps:
      - *control
      - list: &list { filter: "publisherId = 'versions.example'", pageSize: 20 }
        checks:
          - check: each
            at: $
            schema: *whole
            given: true
            requirement: versions.list-all
            hint: the publisher's entries did not fit on one page of List
          - check: each
            at: $.items
            schema: { contains: *is-beacon, minContains: 3, maxContains: 3 }
            requirement: versions.list-all
            hint: list one item for each version

  - id: versions/list/version-named
    description: A List item has its `version`.
    needs: [search, list]
    steps:
      - *control
      - list: *list
        checks:
          - check: each
            at: "$.items[?@.identifier == 'urn:air:versions.example:beacon']"
            schema: { required: [version] }
            requirement: versions.list-version
            hint: list `version` where the entry has one
