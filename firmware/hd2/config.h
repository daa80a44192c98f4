// What differs between builds. Everything else is a `bridge.*` parameter on the host.
#pragma once

#define SABERTOOTH 1  // packet serial from TX1 (pin 18)
#define PWM_DIR 2     // duty on pins 11 and 12

#ifndef MOTOR_DRIVER
#define MOTOR_DRIVER SABERTOOTH
#endif

#define SABERTOOTH_ADDRESS 128

// The host may ask for less than these, never for more.
#define MAX_MILLIVOLTS 24000
#define MAX_MILLIAMPS 25000
#define MAX_TIMEOUT_MS 100

// The encoders need the interrupt pins: 2 and 3 for the first, 21 and 20 for the second.
#define ESTOP_PIN 4  // a closed contact to ground; open means stop
#define FIRST_CURRENT_PIN A0
#define SECOND_CURRENT_PIN A1
#define BATTERY_PIN A2
#define FIRST_DIRECTION_PIN 22  // these three are for PWM_DIR only
#define SECOND_DIRECTION_PIN 23
#define ENABLE_PIN 24
