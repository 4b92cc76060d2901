- id: synapses-check
  name: synapses check
  description: Checks the architecture rules in synapses.json.
  entry: synapses check
  language: python
  # An edit to one file can break a rule in another, so the whole project is checked.
  pass_filenames: false
  always_run: true
  require_serial: true
