declare module "gltf-validator" {
  interface Report {
    issues: { numErrors: number; numWarnings: number; messages: unknown[] };
  }
  interface Options {
    externalResourceFunction(uri: string): Promise<Uint8Array>;
    ignoredIssues?: string[];
  }
  export function validateBytes(data: Uint8Array, options: Options): Promise<Report>;
}
