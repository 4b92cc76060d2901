"""Vue, Svelte and Astro components, whose scripts are TypeScript."""
