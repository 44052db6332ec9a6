openapi: 3.1.0
info: {title: Many forms, version: "1"}
servers: [{url: /v1}]
paths:
  /agents/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string, pattern: ^urn}}
    get:
      deprecated: true
      parameters:
        - {$ref: '#/components/parameters/Size'}
      responses:
        2XX:
          headers: {ETag: {schema: {type: string}}}
          content:
            application/json:
              schema:
                oneOf:
                  - {type: object, required: [items], properties: {items: {type: array, minItems: 1}}}
                  - {type: object, properties: {total: {enum: [1, 2]}}, additionalProperties: false}
                  - {type: [string, "null"], maxLength: 3}
        default:
          content:
            application/json:
              schema: {allOf: [{$ref: '#/components/schemas/Tree'}, {required: [code], minProperties: 1}]}
components:
  parameters:
    Size: {name: pageSize, in: query, schema: {type: integer, minimum: 1, maximum: 9, default: 5}}
  schemas:
    Tree:
      properties:
        code: {const: 1, anyOf: [{minimum: 0}, {minimum: 2, exclusiveMaximum: 4}]}
        more: {$ref: '#/components/schemas/Tree'}
        none: false
        both:
          allOf:
            - {enum: [1, 2], minimum: 0, maximum: 9, pattern: a, format: x, items: {minimum: 1}}
            - {enum: [2, 3], minimum: 1, maximum: 10, pattern: b, format: x, items: {maximum: 2}}
            - {title: Nothing more}
        either:
          anyOf:
            - {enum: [[1]], items: {type: string}, properties: {a: {type: string}}}
            - {enum: [[2]], items: {type: number}, properties: {a: {type: number}}}
