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
  workshop:
    builtin: workshop
    tier: auto
    effects: {review_video: write}
    keywords: [procedure, checklist, instrument, gauge, meter, manual, handbook, datasheet,
      readings, measurements, video, clip, footage]
  studio:
    builtin: studio
    tier: auto
    outside: false
    timeout: 180
    reversible: [create_chart, create_plot, create_sketch, create_pdf, create_word_document,
      create_slides, create_spreadsheet]
    keywords: [chart, graph, plot, histogram, visualise, visualize, sketch, draw, diagram,
      flowchart, pdf, document, doc, docx, word file, in word, letter, report, handout, printable,
      invoice, slides, deck, presentation, powerpoint, pptx, spreadsheet, workbook, excel, xlsx]
  flows:
    builtin: flows
    tier: auto
    outside: false
    effects: {start_flow: write}
    keywords: [flow, flows]
  hands-free:
    builtin: voice
    tier: auto
    outside: false
    effects: {go_to_sleep: read}
  camera:
    builtin: camera
    tier: auto
    timeout: 600
    keywords: [webcam, you see, look at, looking at, holding, in front of me, pointing at]
  workspace:
    builtin: workspace
    requires_env: [IRIIS_REPOSITORIES]
    tier: auto
    timeout: 900
    effects: {open_workspace: write, run_in_workspace: write, offer_changes: write}
    keywords: [repo, repository, codebase, source code, my code, the code, refactor, bug, readme,
      the tests, diff, patch]
  delegation:
    builtin: delegation
    tier: auto
    # The expert's own calls are in the ledger, each with its own effect.
    effects: {delegate: read}
  experts:
    builtin: experts
    tier: auto
    outside: false
    tools: {go_ahead: confirm}
    effects: {ask_owner: read, go_ahead: read, tell_expert: write, keep_note: write}
