# List filters have no grammar (ruling A48). These use the form of the OpenAPI file's one example.
format: 1
scenarios:
  - id: list/request/plain
    description: List, where it is offered, answers a request without parameters.
    needs: [list]
    steps:
      - list: {}
        expect: { accepted: list.items }

  - id: list/paging/size-one
    description: There are no more items than `pageSize`.
    needs: [list]
    steps:
      - list: { pageSize: 1 }
        expect: { accepted: list.items }
        checks:
          - check: fits-page
            requirement: list.size-honoured
            hint: cut the items to `pageSize`

  - id: list/paging/size-default
    description: Without a page size there are at most 20 items.
    needs: [list]
    steps:
      - list: {}
        checks:
          - check: fits-page
            requirement: list.size-default
            hint: the default page size is 20

  - id: list/paging/size-over-maximum
    description: A page size over 100 is refused or clamped.
    needs: [list]
    steps:
      - list: { pageSize: 1000 }
        expect: &survives { survives: error.no-5xx-on-bad-input }
        checks:
          - check: fits-page
            when-refused: true
            requirement: list.size-max
            hint: clamp the page size to 100, or refuse it with 400

  - id: list/paging/pages-add-up
    description: Tokens lead through each item once, and then stop.
    needs: [list]
    steps:
      - name: large
        list: { pageSize: 100 }
        pages: 3
      - list: { pageSize: "${list-third}" }
        pages: 8
        checks:
          - { check: advances, requirement: list.paging, hint: "go on from where `pageToken` points" }
          - { check: no-repeats, requirement: list.paging, hint: start each page just after the last }
          - { check: same, of: large, requirement: list.paging, hint: "start each page just after the last, and give a token while more are left" }
          - { check: ends, requirement: list.paging, hint: "leave `pageToken` out of the last page" }

  - id: list/paging/total
    description: The `total` is the number of items over all pages.
    needs: [list]
    steps:
      - list: { pageSize: "${list-third}" }
        pages: 8
        checks:
          - check: total-is-right
            requirement: list.total-correct
            hint: count all the matching entries, not those on the page

  - id: list/order/deterministic
    description: The same request gives the same order.
    needs: [list]
    steps:
      - { name: first, list: {} }
      - { name: second, list: {} }
      - { name: third, list: {} }
      - list: {}
        checks:
          - check: steady
            of: [first, second, third]
            requirement: list.deterministic
            hint: sort by a unique key, such as the identifier

  - id: list/order/descending
    description: If `orderBy` is taken, `DESC` reverses the order.
    needs: [list]
    steps:
      - name: rising
        list: { orderBy: displayName, pageSize: 100 }
        expect: { optional: list.order-by }
      - list: { orderBy: displayName DESC, pageSize: 100 }
        expect: { optional: list.order-by }
        checks:
          - check: reversed
            of: rising
            requirement: list.order-by
            hint: apply `orderBy` with its direction, or refuse it with 400

  - id: list/filter/type
    description: A `type` filter narrows, and takes alternatives between commas.
    needs: [list]
    steps:
      - name: one
        list: { filter: "type = '${list-type}'", pageSize: 100 }
        expect: { optional: list.filter-type }
        checks:
          - check: obeys-filter
            filter: { type: "${list-type}" }
            requirement: list.filter-type
            hint: apply the filter, or refuse it with 400
      - list: { filter: "type = 'application/vnd.${made-up},${list-type}'", pageSize: 100 }
        expect: { optional: list.filter-type }
        checks:
          - { check: same, of: one, requirement: list.filter-type, hint: values between commas are alternatives }

  - id: list/filter/display-name
    description: A `displayName` filter narrows, whatever the letter case.
    needs: [list]
    steps:
      - name: as-written
        list: { filter: "displayName = '${list-name}'", pageSize: 100 }
        expect: { optional: list.filter-display-name }
        checks:
          - check: obeys-filter
            filter: { displayName: "${list-name}" }
            requirement: list.filter-display-name
            hint: apply the filter, or refuse it with 400
      - list: { filter: "displayName = '${list-name-recased}'", pageSize: 100 }
        expect: { optional: list.filter-display-name }
        checks:
          - { check: same, of: as-written, requirement: list.filter-display-name, hint: compare names without regard to case }

  - id: list/filter/fields-combine-with-and
    description: Every field of a filter has to hold.
    needs: [list]
    steps:
      - list: { filter: "type = '${list-type}' AND displayName = '${made-up}'" }
        expect: { optional: list.filter-and }
        checks:
          - { check: at-most, at: "$.items[*]", max: 0, requirement: list.filter-and, hint: "apply every field, or refuse the filter with 400" }

  - id: list/filter/publisher
    description: A made-up `publisherId` matches nothing.
    needs: [list, results]
    steps:
      - list: { filter: "publisherId = '${made-up}.example'" }
        expect: { optional: list.filter-publisher }
        checks:
          - { check: at-most, at: "$.items[*]", max: 0, requirement: list.filter-publisher, hint: "apply the filter, or refuse it with 400" }

  - id: list/filter/time
    description: Nothing was updated after a date far ahead.
    needs: [list, results]
    steps:
      - list: { filter: "updatedAfter > '2999-01-01'" }
        expect: { optional: list.filter-time }
        checks:
          - { check: at-most, at: "$.items[*]", max: 0, requirement: list.filter-time, hint: "apply the filter, or refuse it with 400" }

  - id: list/filter/nonsense
    description: A filter that means nothing is refused.
    needs: [list]
    steps:
      - list: { filter: "((${made-up} === '" }
        expect: { refused: list.filter-invalid }

  - id: list/request/odd-parameters
    description: Parameters that make no sense do not break the registry.
    needs: [list]
    steps:
      - { list: { pageSize: -1 }, expect: *survives }
      - { list: { pageToken: "!${made-up}" }, expect: *survives }
      - { list: { pageToken: bm90IGEgdG9rZW4h }, expect: *survives }
      - { list: { orderBy: "${made-up} SIDEWAYS" }, expect: *survives }

  - id: list/paging/size-not-a-number
    description: A page size that is not a whole number is refused.
    needs: [list]
    steps:
      - { list: { pageSize: many }, expect: &refused { refused: list.size-integer } }
      - { list: { pageSize: 2.5 }, expect: *refused }
      - { list: { pageSize: "" }, expect: *refused }
