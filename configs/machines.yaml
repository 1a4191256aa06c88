# Sensor readings in the order of time, with the fault that an inspection found. docs/machines.md makes such a table.
#   multialt evaluate sensors.csv --time hour --config configs/machines.yaml --out results
data:
  subject: machine
  target: state
  healthy: normal
decision:
  max_missed: 0.02          # a fault that is let run costs more than a needless stop
  max_false_alarms: 0.05
