# A warehouse with goods coming in at two corners. Each robot picks up, drops off and charges, over
# and over, and the robots learn together by which rules to choose among the stations.
name: depots
steps: 3000
robots: 10
learner: {name: chains, share: true}
radio: {range: 5.0}
task:
  name: depots
  size: 25
  cell: 0.6
  exclusive: true
  round: [pick-up, drop-off, charger]
  stations:
    # South-west
    - {kind: pick-up, at: [3, 3]}
    - {kind: pick-up, at: [3, 8]}
    - {kind: drop-off, at: [7, 3]}
    - {kind: drop-off, at: [11, 6]}
    - {kind: charger, at: [7, 7], time: 15}
    - {kind: charger, at: [6, 11], time: 15, space: 2}
    # North-east
    - {kind: pick-up, at: [21, 21]}
    - {kind: pick-up, at: [21, 16]}
    - {kind: drop-off, at: [17, 21]}
    - {kind: drop-off, at: [13, 18]}
    - {kind: charger, at: [17, 17], time: 15}
    - {kind: charger, at: [18, 13], time: 15, space: 2}
