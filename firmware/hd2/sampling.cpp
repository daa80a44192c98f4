#include "sampling.h"

#include <Arduino.h>
#include <util/atomic.h>

// Interrupts own these; other code touches them only in an atomic block.
static uint32_t encoder_counts[2];
static uint8_t encoder_phases[2];
static Tick latest_tick;
static uint16_t running_period_us, wanted_period_us;
static volatile bool due;

static inline __attribute__((always_inline)) void count(uint8_t encoder, uint8_t pins) {
  uint8_t phase = pins ^ (pins >> 1);  // Gray code to 0, 1, 2, 3
  uint8_t step = (phase - encoder_phases[encoder]) & 3;
  encoder_phases[encoder] = phase;
  if (step == 1) encoder_counts[encoder]++;
  if (step == 3) encoder_counts[encoder]--;
  if (step == 2) latest_tick.encoder_errors++;
}

static inline uint8_t first_pins() { return (PINE >> PE4) & 3; }
static inline uint8_t second_pins() { return (PIND >> PD0) & 3; }

ISR(INT4_vect) { count(0, first_pins()); }
ISR(INT5_vect, ISR_ALIASOF(INT4_vect));
ISR(INT0_vect) { count(1, second_pins()); }
ISR(INT1_vect, ISR_ALIASOF(INT0_vect));

static inline void start_period() {
  running_period_us = wanted_period_us;
  OCR3A = 2 * running_period_us - 1;  // the timer counts half microseconds
}

ISR(TIMER3_COMPA_vect) {
  latest_tick.sequence++;
  latest_tick.clock_us += running_period_us;
  latest_tick.counts[0] = encoder_counts[0];
  latest_tick.counts[1] = encoder_counts[1];
  if (running_period_us != wanted_period_us) start_period();
  due = true;
}

void sampling_begin(uint16_t period_us) {
  ATOMIC_BLOCK(ATOMIC_FORCEON) {
    PORTE |= _BV(PE4) | _BV(PE5);  // pull-ups
    PORTD |= _BV(PD0) | _BV(PD1);
    delayMicroseconds(20);
    count(0, first_pins());
    count(1, second_pins());
    latest_tick.encoder_errors = 0;
    EICRA = _BV(ISC00) | _BV(ISC10);  // on either edge
    EICRB = _BV(ISC40) | _BV(ISC50);
    EIMSK = _BV(INT0) | _BV(INT1) | _BV(INT4) | _BV(INT5);

    TIMSK0 = 0;  // nothing uses millis(), and its interrupt would delay the encoders'
    TCCR3B = TCCR3A = 0;
    TCNT3 = 0;
    TCCR3B = _BV(WGM32) | _BV(CS31);  // clear on compare, 2 MHz
    wanted_period_us = period_us;
    start_period();
    TIMSK3 = _BV(OCIE3A);
  }
}

void sampling_set_period(uint16_t period_us) {
  ATOMIC_BLOCK(ATOMIC_FORCEON) { wanted_period_us = period_us; }
}

bool tick_is_due() { return due; }

Tick take_tick() {
  Tick tick;
  ATOMIC_BLOCK(ATOMIC_FORCEON) {
    tick = latest_tick;
    due = false;
  }
  return tick;
}
