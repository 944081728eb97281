include: rules/contractlint.yaml
