/**
 * What a file may hold. `secret` is a string that is never shown, `any` is not looked into, a list holds
 * its one item's shape, and a map holds its fields. A field named `*` stands for any key.
 */
export type Shape =
  'string' | 'secret' | 'int' | 'bool' | 'any' | readonly [Shape] | { readonly [field: string]: Shape };

/** Every field is optional, since a file may lack it or hold something unusable there. */
export type Shaped<S> = S extends 'string' | 'secret'
  ? string
  : S extends 'int'
    ? number
    : S extends 'bool'
      ? boolean
      : S extends 'any'
        ? unknown
        : S extends readonly [infer Item]
          ? Shaped<Item>[]
          : { -readonly [Field in keyof S]?: Shaped<S[Field]> };
