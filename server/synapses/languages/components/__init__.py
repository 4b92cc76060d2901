"""Vue, Svelte and Astro components, whose scripts and markup are read as TypeScript."""
