# The tools that Iriis ships with. A file of this name in IRIIS_HOME is merged over this one,
# field by field; docs/tools.md lists the fields.
servers:
  clock:
    builtin: clock
    core: true
    tier: auto
    outside: false
  memory:
    builtin: memory
    core: true
    tier: auto
    outside: false
    effects: {forget: write}
  web:
    builtin: web
    core: true
    tier: auto
  schedule:
    builtin: schedule
    core: true
    tier: auto
    outside: false
    effects: {steer_task: write, list_scheduled: read}
  inspect:
    builtin: inspect
    core: true
    tier: auto
    outside: false
  routing:
    builtin: routing
    core: true
    tier: auto
    outside: false
    effects: {more_tools: read}
  attachments:
    builtin: attachments
    tier: auto
    timeout: 300
    keywords: [attachment, attached, upload, uploaded]
