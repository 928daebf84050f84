/** The engine, gzipped and in base64. `build.js` writes this module. */
export const PACKED: string;
