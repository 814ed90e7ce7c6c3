# A warehouse. Each robot picks up, drops off and charges, over and over, and the robots learn
# together by which rules to choose among the stations. Each station serves one robot at a time.
name: depots
steps: 5000
robots: 10
learner: {name: chains, share: true}
radio: {range: 5.0}
task:
  name: depots
  size: 25
  cell: 0.6
  exclusive: true
  round: [pick-up, drop-off, charger]
  # With none listed, stations stand in a lattice over the floor. Your own look like this:
  # stations:
  #   - {kind: pick-up, at: [3, 3]}
  #   - {kind: drop-off, at: [7, 3], time: 5}
  #   - {kind: charger, at: [7, 7], time: 30, space: 2}
