- id: solo-validate
  name: solo validate
  description: Checks each Agent Skill in which a file has changed.
  entry: solo validate --changed
  language: python
  require_serial: true
