version: "2"
sql:
  - engine: postgresql
    schema: db/migrations
    queries: queries
    gen:
      go:
        package: queries
        out: queries
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        emit_pointers_for_null_enum_types: true
        emit_all_enum_values: true
        omit_unused_structs: true
        omit_sqlc_version: true
        query_parameter_limit: 3
        initialisms: [id, url, ms, pid]
        rename:
          adapter_type_http: AdapterTypeHTTP
          ids: IDs
          agent_ids: AgentIDs
          blocker_ids: BlockerIDs
          company_ids: CompanyIDs
          except_ids: ExceptIDs
          issue_ids: IssueIDs
          run_ids: RunIDs
          schedule_ids: ScheduleIDs
        overrides:
          - { db_type: uuid, go_type: github.com/google/uuid.UUID }
          - { db_type: uuid, nullable: true, go_type: { import: github.com/google/uuid, type: UUID, pointer: true } }
          - { db_type: timestamptz, go_type: time.Time }
          - { db_type: timestamptz, nullable: true, go_type: { import: time, type: Time, pointer: true } }
          - { db_type: moment, go_type: time.Time }
          - { db_type: moment, nullable: true, go_type: { import: time, type: Time, pointer: true } }
          - { db_type: title, go_type: string }
          - { db_type: markdown, go_type: string }
