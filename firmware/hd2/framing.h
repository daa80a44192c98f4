// Frames: a zero, then COBS of the message and its CRC-32, then a zero. Portable C.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MAX_MESSAGE 56
#define CRC_BYTES 4
#define MAX_FRAME (MAX_MESSAGE + CRC_BYTES + 3)

typedef struct {
  uint16_t bad_frames;
  uint8_t length;  // of the frame so far; it stops one past the buffer's size
  uint8_t bytes[MAX_FRAME - 2];
} Receiver;

void framing_begin(void);

// Writes up to MAX_FRAME bytes, and returns how many.
uint8_t frame_encode(const uint8_t *message, uint8_t length, uint8_t *frame);

// Returns the length of the message that this byte completes, or 0. It is left in `bytes`.
uint8_t frame_receive(Receiver *receiver, uint8_t byte);

#ifdef __cplusplus
}
#endif
