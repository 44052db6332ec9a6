format: 1
scenarios:
  - id: search/filter/<term>/supported
    description: A filter on `<term>` is taken, and lets a matching entry through.
    terms: [type, tags, capabilities, version, publisher]
    needs: [results]
    steps:
      - search: &one-value { query: { text: "${text}", filter: { "${key}": ["${value}"] } }, pageSize: "${large}" }
        expect: { optional: filter.common-terms }
        checks:
          - check: finds
            some: true
            requirement: filter.common-terms
            hint: index this term, so that clients can filter on it

  - id: search/filter/<term>/narrows
    description: No result contradicts a filter on `<term>`.
    terms: [type, tags, capabilities, version, publisher]
    needs: [results]
    steps:
      - search: &absent-value { query: { text: "${text}", filter: { "${key}": ["${absent}"] } }, pageSize: "${large}" }
        checks:
          - check: obeys-filter
            requirement: filter.and-with-text
            hint: apply every filter key on top of the text, or refuse the key with 400
      - search: *one-value
        checks:
          - check: obeys-filter
            spare: true
            requirement: filter.and-with-text
            hint: apply every filter key on top of the text, or refuse the key with 400

  - id: search/filter/type/made-up-value
    description: Every entry has a type, so a made-up one matches nothing, even where results are sparse.
    needs: [results]
    steps:
      - search: { query: { text: "${text}", filter: { type: ["application/vnd.${made-up}+json"] } } }
        checks:
          - check: at-most
            at: $.results[*]
            max: 0
            requirement: filter.and-with-text
            hint: apply every filter key on top of the text, or refuse the key with 400

  - id: search/filter/<term>/scalar
    description: A bare string for `<term>` acts like an array of that one string.
    terms: [type, tags, publisher]
    needs: [term-works]
    steps:
      - &array
        name: array
        search: *one-value
      - search: { query: { text: "${text}", filter: { "${key}": "${value}" } }, pageSize: "${large}" }
        expect: { accepted: filter.scalar }
        checks:
          - check: same
            of: array
            requirement: filter.scalar
            hint: wrap a bare string in an array before matching

  - id: search/filter/<term>/values-combine-with-or
    description: An entry that has either of two `<term>` values matches.
    terms: [type, tags, publisher]
    needs: [term-works]
    steps:
      - *array
      - search: { query: { text: "${text}", filter: { "${key}": ["${absent}", "${value}"] } }, pageSize: "${large}" }
        checks: &either
          - check: same
            of: array
            requirement: filter.or-within-key
            hint: join the values of one key with OR
      - search: { query: { text: "${text}", filter: { "${key}": ["${value}", "${absent}"] } }, pageSize: "${large}" }
        checks: *either

  - id: search/filter/keys-combine-with-and
    description: A result has to satisfy every key of the filter.
    terms: [type]
    needs: [term-works]
    steps:
      - search: { query: { text: "${text}", filter: { type: ["${value}"], publisher: ["${publisher.absent}"] } } }
        checks: &both
          - check: at-most
            at: $.results[*]
            max: 0
            requirement: filter.and-across-keys
            hint: join the keys of a filter with AND
          - check: obeys-filter
            requirement: filter.and-with-text
            hint: the keys may be joined with OR, or one of them ignored
      - search: { query: { text: "${text}", filter: { type: ["${absent}"], publisher: ["${publisher.value}"] } } }
        checks: *both

  - id: search/filter/<term>/any-element
    description: An entry matches on a `<term>` element that is not its first.
    terms: [tags, capabilities]
    needs: [term-works]
    steps:
      - search: &later-value { query: { text: "${text}", filter: { "${key}": ["${later}"] } }, pageSize: "${large}" }
        pages: 2
        checks:
          - check: finds
            requirement: filter.array-any
            hint: an array matches when any one of its elements does

  - id: search/filter/<term>/absent-does-not-match
    description: An entry without `<term>` does not match a filter on it.
    terms: [tags, capabilities, version]
    needs: [term-sometimes-absent]
    steps:
      - search: *absent-value
        checks:
          - check: at-most
            at: $.results[?!@.<term>]
            max: 0
            requirement: filter.absent-term
            hint: an entry that lacks the term has to be left out

  - id: search/filter/capabilities/whole-token
    description: Part of a capability's name does not match it.
    terms: [capabilities]
    needs: [term-works]
    steps:
      - search: { query: { text: "${text}", filter: { capabilities: ["${fragment}"] } }, pageSize: "${large}" }
        checks:
          - check: obeys-filter
            exactly: true
            requirement: filter.capabilities-tokens
            hint: compare capabilities as whole strings

  - id: search/filter/publisher/from-identifier
    description: The `publisher` key matches the domain in the identifier.
    terms: [publisher]
    needs: [term-works]
    steps:
      - search: *one-value
        pages: 2
        checks:
          - check: finds
            requirement: filter.publisher-derived
            hint: take the publisher from the identifier, not from `url` or a stored member

  - id: search/filter/attestation/dot-path
    description: A dot path reaches through objects, and through every element of an array.
    terms: [attestation]
    needs: [term-works]
    steps:
      - search: *one-value
        pages: 2
        checks: &reaches
          - check: finds
            requirement: filter.dot-path
            hint: follow the path into every element of each array on the way

  - id: search/filter/attestation/later-element
    description: A dot path matches an attestation that is not the entry's first.
    terms: [attestation]
    needs: [term-works]
    steps:
      - search: *later-value
        pages: 2
        checks: *reaches

  - id: search/filter/<term>/not-ignored
    description: A filter on a path into `<term>` data is applied or refused.
    terms: [attestation, metadata]
    needs: [results]
    steps:
      - search: *absent-value
        expect: { optional: filter.extension-paths }
        checks: &not-ignored
          - check: at-most
            at: $.results[*]
            max: 0
            requirement: filter.unsupported-not-ignored
            hint: refuse a key that you do not index with 400; a client cannot tell that it was ignored

  - id: search/filter/unknown-key
    description: A key that no entry has gets 400 or no results.
    needs: [results]
    steps:
      - search: { query: { text: "${text}", filter: { "${made-up}": [x] } } }
        expect: { survives: filter.unsupported-not-ignored }
        checks: *not-ignored

  - id: search/filter/host-path
    description: A filter on the catalog's host is applied or refused.
    editions: {until: "0.9"}
    needs: [results]
    steps:
      - search: { query: { text: "${text}", filter: { host.displayName: ["${made-up}"] } } }
        expect: { optional: filter.host-paths }
        checks: *not-ignored

  - id: search/filter/iri/other-prefix
    description: Another prefix for the same namespace matches the same entries.
    terms: [namespaced]
    needs: [term-works]
    steps:
      - &own-prefix
        name: own-prefix
        search:
          query: { "@context": { "${prefix}": "${namespace}" }, text: "${text}", filter: { "${key}": ["${value}"] } }
          pageSize: "${large}"
      - search:
          query: { "@context": { "${made-up}": "${namespace}" }, text: "${text}", filter: { "${made-up}:${local}": ["${value}"] } }
          pageSize: "${large}"
        expect: { accepted: filter.iri-match }
        checks:
          - check: same
            of: own-prefix
            requirement: filter.iri-match
            hint: expand both the filter key and the entry's terms, and compare the IRIs

  - id: search/filter/iri/other-namespace
    description: The same prefix for another namespace does not match.
    terms: [namespaced]
    needs: [term-works]
    steps:
      - name: plain
        search: { query: { text: "${text}" }, pageSize: "${large}" }
      - *own-prefix
      - search:
          query: { "@context": { "${prefix}": "https://${made-up}.example/ns#" }, text: "${text}", filter: { "${key}": ["${value}"] } }
          pageSize: "${large}"
        expect: { survives: error.no-5xx-on-bad-input }
        checks:
          - check: differs
            of: own-prefix
            plain: plain
            when-refused: true
            requirement: filter.iri-no-false-match
            hint: expand both the filter key and the entry's terms, and compare the IRIs
    editions: {from: "0.91"}

  - id: search/filter/iri/whole-iri
    description: A key that is written as a whole IRI is refused, or matches the same entries.
    terms: [namespaced]
    needs: [term-works]
    steps:
      - *own-prefix
      - search: { query: { text: "${text}", filter: { "${namespace}${local}": ["${value}"] } }, pageSize: "${large}" }
        checks:
          - check: same
            of: own-prefix
            requirement: filter.full-iri
            hint: the dots of an IRI do not begin a path

  - id: search/filter/iri/core-tags
    description: The key `ard:tags` acts like `tags`.
    terms: [tags]
    needs: [term-works]
    steps:
      - *array
      - search: { query: { text: "${text}", filter: { "ard:tags": ["${value}"] } }, pageSize: "${large}" }
        expect: { optional: filter.core-by-iri }
        checks: &by-iri
          - check: same
            of: array
            requirement: filter.core-by-iri
            hint: resolve a filter key through the base context, which binds the prefix `ard`

  - id: search/filter/iri/core-type
    description: The key `ard:mediaType` acts like `type`.
    terms: [type]
    needs: [term-works]
    steps:
      - *array
      - search: { query: { text: "${text}", filter: { "ard:mediaType": ["${value}"] } }, pageSize: "${large}" }
        expect: { optional: filter.core-by-iri }
        checks: *by-iri

  - id: search/filter/iri/path-tail-is-literal
    description: The query's context does not touch a path after its first segment.
    terms: [attestation]
    needs: [term-works]
    steps:
      - *array
      - search:
          query: { "@context": { attestations: "https://sea.example/ns#other" }, text: "${text}", filter: { "${key}": ["${value}"] } }
          pageSize: "${large}"
        checks:
          - check: same
            of: array
            requirement: filter.path-tail-literal
            hint: expand only the first segment of a path
