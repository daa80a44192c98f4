// Notices that counts do not follow the voltage.
#pragma once

#include <stdint.h>

class MotionGuard {
 public:
  enum Verdict : uint8_t { FOLLOWS, STILL, BACKWARDS };

  // `millivolts` was applied for the `elapsed_us` in which the encoder moved by `counts`.
  Verdict watch(int16_t millivolts, int16_t counts, uint16_t elapsed_us, uint16_t threshold);

 private:
  int8_t direction_ = 0;  // of the voltage; 0 while it is under the threshold
  int16_t moved_ = 0;     // counts along the voltage, in this window
  int16_t worst_ = 0;     // the least `moved_` since suspicion began
  uint16_t window_us_ = 0;
  uint32_t suspect_us_ = 0;
};
