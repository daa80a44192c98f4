# Neutralise a buffered tank from a pH between 3 and 11. The plant is inferred.
# Success needs it within 0.5 of pH 7 for the last 20 s.
/**:
  ros__parameters:
    format_version: 1
    system: ph
    controller: classifier
    sim:
      period: 1.0
      duration: 100.0
    task:
      setpoint: 7.0
      tolerance: 0.5
      hold: 20.0
    pid:
      proportional: 0.15
      integral: 0.0
      derivative: 0.0
    belbic:
      proportional: 0.15
      integral: 0.0
      derivative: 0.0
      error_scale: 4.0
      rate_scale: 1.0
      goal_samples: 1
