#include "framing.h"

#include <string.h>

#define CRC_POLYNOMIAL 0xEDB88320UL  // zlib's, reflected

static uint32_t crc_table[256];

void framing_begin(void) {
  for (uint16_t byte = 0; byte < 256; byte++) {
    uint32_t crc = byte;
    for (uint8_t bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ CRC_POLYNOMIAL : crc >> 1;
    crc_table[byte] = crc;
  }
}

static uint32_t crc32(const uint8_t *bytes, uint8_t length) {
  uint32_t crc = 0xFFFFFFFFUL;
  while (length--) crc = (crc >> 8) ^ crc_table[(uint8_t)crc ^ *bytes++];
  return ~crc;
}

// Frames are under 254 bytes, so COBS only replaces each zero with the distance to the next.
uint8_t frame_encode(const uint8_t *message, uint8_t length, uint8_t *frame) {
  uint32_t crc = crc32(message, length);
  memcpy(frame + 2, message, length);
  memcpy(frame + 2 + length, &crc, CRC_BYTES);
  uint8_t end = 2 + length + CRC_BYTES, next_zero = end;
  frame[0] = frame[1] = frame[end] = 0;
  for (uint8_t at = end - 1; at > 0; at--) {
    if (frame[at]) continue;
    frame[at] = next_zero - at;
    next_zero = at;
  }
  return end + 1;
}

static uint8_t decode_in_place(uint8_t *bytes, uint8_t length) {
  uint16_t at = bytes[0];
  while (at < length) {
    uint8_t distance = bytes[at];
    bytes[at] = 0;
    at += distance;
  }
  if (at != length || length < 2 + CRC_BYTES) return 0;
  memmove(bytes, bytes + 1, length - 1);
  length -= 1 + CRC_BYTES;
  uint32_t crc = crc32(bytes, length);
  return memcmp(&crc, bytes + length, CRC_BYTES) ? 0 : length;
}

uint8_t frame_receive(Receiver *receiver, uint8_t byte) {
  uint8_t length = receiver->length;
  if (byte) {
    if (length < sizeof receiver->bytes) receiver->bytes[length] = byte;
    if (length <= sizeof receiver->bytes) receiver->length++;
    return 0;
  }
  if (!length) return 0;
  receiver->length = 0;
  length = length <= sizeof receiver->bytes ? decode_in_place(receiver->bytes, length) : 0;
  if (!length) receiver->bad_frames++;
  return length;
}
