# The routes of the HTTP API. `go test ./schemas -update` adds the schemas of the Go types and writes v1/openapi.json.
openapi: 3.1.0
info:
  title: SkillEffect
  version: "1"
  description: >-
    Runs Python data programs in bounded memory, or says why not. A decline is a verdict, and comes with status 200.
    A token names a tenant, and sees that tenant's inputs, jobs and outputs.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{token: []}]

x-shared:
  refusals: &refusals
    "400": {$ref: "#/components/responses/Invalid"}
    "401": {$ref: "#/components/responses/Unauthorized"}
    "403": {$ref: "#/components/responses/Forbidden"}
    "429": {$ref: "#/components/responses/TooMany"}
    "503": {$ref: "#/components/responses/Unavailable"}
  verdicts: &verdicts
    <<: *refusals
    "200": {$ref: "#/components/responses/Verdict"}
    "202": {$ref: "#/components/responses/NotYet"}
  submitted: &submitted
    <<: *verdicts
    "413": {$ref: "#/components/responses/TooLarge"}
    "424": {$ref: "#/components/responses/MissingInputs"}
  problem: &problem
    application/json: {schema: {$ref: "#/components/schemas/Problem"}}
  name: &name {type: string, pattern: "^[A-Za-z0-9_-]{1,64}$"}
  tenant: &tenant {$ref: "#/components/parameters/tenant"}
  id: &id {$ref: "#/components/parameters/id"}
  wait: &wait {$ref: "#/components/parameters/wait"}
  digest: &digest {$ref: "#/components/parameters/digest"}
  traceparent: &traceparent {$ref: "#/components/parameters/traceparent"}

paths:
  /v1/openapi.json:
    get:
      operationId: describe
      summary: This document
      security: []
      responses:
        "200":
          description: The OpenAPI document.
          content: {application/json: {schema: {type: object}}}

  /v1/inputs/missing:
    parameters: [*tenant]
    post:
      operationId: listMissing
      summary: Ask which inputs need an upload
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Digests"}}}
      responses:
        <<: *refusals
        "200":
          description: Those of the digests that the tenant has not uploaded, each once.
          content: {application/json: {schema: {$ref: "#/components/schemas/Digests"}}}
        "413": {$ref: "#/components/responses/TooLarge"}

  /v1/inputs/{digest}:
    parameters: [*digest, *tenant]
    put:
      operationId: upload
      summary: Upload an input
      description: The body is streamed to the store, and may have up to 1 TiB.
      requestBody:
        content: {application/octet-stream: {}}
      responses:
        <<: *refusals
        "204": {description: The input is stored.}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {description: "The bytes have another digest, and were not kept.", content: *problem}

  /v1/check:
    parameters: [*tenant, *traceparent]
    post:
      operationId: check
      summary: Check a program without running it
      description: It makes no job. The inputs must be uploaded, because the plan depends on their bytes.
      requestBody: {$ref: "#/components/requestBodies/Proposal"}
      responses:
        <<: *refusals
        "200":
          description: The outcome accepted with the bound and the plan, or a decline with its diagnostics.
          content: {application/json: {schema: {$ref: "#/components/schemas/Checked"}}}
        "413": {$ref: "#/components/responses/TooLarge"}
        "424": {$ref: "#/components/responses/MissingInputs"}

  /v1/jobs:
    parameters: [*tenant]
    get:
      operationId: listJobs
      summary: List and search jobs, newest first
      description: One request looks at no more than 1,000 jobs. Follow `next` until it is absent.
      parameters:
        - name: q
          in: query
          description: Words that must all occur, in any case, in the id, name, source, input paths, relations or first diagnostic.
          schema: {type: string}
        - name: state
          in: query
          description: An outcome, a state, or `unfinished`.
          schema:
            enum: [published, raised, abstained, rejected, failed, cancelled, queued, waiting, leased, running, publishing, decided, unfinished]
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
        - {name: before, in: query, description: The `next` of the previous page., schema: *name}
      responses:
        <<: *refusals
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Page"}}}
    post:
      operationId: submit
      summary: Submit a program under a new id
      parameters: [*wait, *traceparent]
      requestBody: {$ref: "#/components/requestBodies/Proposal"}
      responses: *submitted

  /v1/jobs/{id}:
    parameters: [*id, *wait, *tenant]
    put:
      operationId: submitAs
      summary: Submit a program under an id of your choice
      description: The id is the idempotency key. The same proposal under the same id is the same job.
      parameters: [*traceparent]
      requestBody: {$ref: "#/components/requestBodies/Proposal"}
      responses:
        <<: *submitted
        "409": {$ref: "#/components/responses/IDTaken"}
    get:
      operationId: wait
      summary: Wait for a job's verdict
      responses:
        <<: *verdicts
        "404": {$ref: "#/components/responses/NotFound"}

  /v1/jobs/{id}/detail:
    parameters: [*id, *tenant]
    get:
      operationId: show
      summary: Show a job's source, plan, timeline and verdict
      responses:
        <<: *refusals
        "200":
          description: All that is known of the job.
          content: {application/json: {schema: {$ref: "#/components/schemas/Detail"}}}
        "404": {$ref: "#/components/responses/NotFound"}

  /v1/jobs/{id}/cancel:
    parameters: [*id, *wait, *tenant]
    post:
      operationId: cancel
      summary: Cancel a job
      description: The answer is whichever verdict came first. An unknown id is cancelled too, since its proposal may be on its way.
      responses: *verdicts

  /v1/jobs/{id}/resubmit:
    parameters: [*id, *wait, *tenant, *traceparent]
    post:
      operationId: resubmit
      summary: Submit a job's proposal again, as a new job
      parameters:
        - {name: as, in: query, description: The id of the new job. The default is a random one., schema: *name}
      responses:
        <<: *verdicts
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/IDTaken"}
        "424": {$ref: "#/components/responses/MissingInputs"}

  /v1/outputs/{digest}:
    parameters: [*digest, *tenant]
    get:
      operationId: download
      summary: Fetch a published output
      description: Standard output of up to 64 KiB is also in the verdict.
      responses:
        <<: *refusals
        "200":
          description: The bytes.
          content: {application/octet-stream: {}}
        "404": {$ref: "#/components/responses/NotFound"}

  /v1/abstentions:
    parameters: [*tenant]
    get:
      operationId: rankAbstentions
      summary: Rank the reasons for abstention among the latest 1,000 jobs
      responses:
        <<: *refusals
        "200":
          description: The reasons, commonest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/Abstentions"}}}

  /v1/status:
    parameters: [*tenant]
    get:
      operationId: status
      summary: Show leases and queues, and to an operator the budget and the workers
      responses:
        <<: *refusals
        "200":
          description: What this token may see.
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    id: {name: id, in: path, required: true, schema: *name}
    digest: {name: digest, in: path, required: true, schema: {type: string, pattern: "^sha256:[0-9a-f]{64}$"}}
    wait:
      name: wait
      in: query
      description: How long to wait for the verdict, such as `30s` or `500ms`. More than a minute counts as a minute.
      schema: {type: string, default: 0s}
    tenant:
      name: tenant
      in: query
      description: The tenant that an operator acts for. The default is the token's own.
      schema: *name
    traceparent:
      name: traceparent
      in: header
      description: The W3C trace context that the job's trace continues.
      schema: {type: string}
  requestBodies:
    Proposal:
      required: true
      description: Up to 32 MiB. One that does not match the schema gets the outcome rejected.
      content: {application/json: {schema: {$ref: "#/components/schemas/Proposal"}}}
  responses:
    Verdict:
      description: The job's verdict, whatever its outcome.
      content: {application/json: {schema: {$ref: "#/components/schemas/Verdict"}}}
    NotYet:
      description: The job is accepted, and has no verdict yet.
      headers:
        Location: {required: true, description: Where to wait for it., schema: {type: string}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Origin"}}}
    Invalid: {description: A parameter or the body is wrong., content: *problem}
    Unauthorized: {description: The token is missing or wrong., content: *problem}
    Forbidden: {description: Only an operator may name another tenant., content: *problem}
    NotFound: {description: The tenant has no such job or output., content: *problem}
    IDTaken: {description: The id was used for another proposal., content: *problem}
    TooLarge: {description: The body is past its limit., content: *problem}
    MissingInputs:
      description: Upload the digests in `missing`, and send the same request again. The job id is not spent.
      content: *problem
    TooMany:
      description: >-
        Nothing was done. The reason is `rate` for too many requests, `busy` for too many large bodies at once,
        or `queue-full` for too many waiting jobs.
      headers:
        Retry-After: {required: true, description: Seconds to wait., schema: {type: integer, minimum: 1}}
      content: *problem
    Unavailable: {description: The server cannot use its queue or store. Sending the same request again is safe if it names a job id., content: *problem}
