# For the unpacked wheel of homeassistant 2026.2.3.

boundaries:
  util-needs-no-component:
    from: homeassistant/util/**
    deny: homeassistant.components

cycles:
  no-file-cycles: { level: file }
