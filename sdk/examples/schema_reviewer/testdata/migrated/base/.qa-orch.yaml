settings:
  schema_reviewer:
    migrations: schema
