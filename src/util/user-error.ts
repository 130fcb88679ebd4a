/** Bad usage or unreadable input. Its message is complete, holds no secret, and needs no stack trace. */
export class UserError extends Error {
  override name = 'UserError';
}
