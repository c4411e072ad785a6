// A Flamenco job type: one task bakes the shot, and others then render the baked file. See docs/reference/farms.md.

const JOB_TYPE = {
    label: "Carom: Bake and Render",
    settings: [
        { key: "blendfile", type: "string", required: true, visible: "web", description: "The submitted shot" },
        { key: "scene", type: "string", required: true, visible: "web", eval: "C.scene.name" },
        { key: "collection", type: "string", description: "Bake only the bodies in this collection" },
        { key: "strict", type: "bool", default: false, description: "Fail if the bake has any warning" },
        { key: "frames", type: "string", description: "Frames to render, such as 1-250. Leave empty to bake only" },
        { key: "frames_per_task", type: "int32", default: 10 },
        { key: "render_folder", type: "string", subtype: "dir_path", description: "Gets a new folder for each submission" },
        // Only the artist's Blender knows where "//" is, so it works this out as the job is submitted.
        {
            key: "job_folder", type: "string", visible: "web",
            eval: "str(Path(abspath(settings.render_folder), jobname)) if settings.render_folder else ''",
        },
        { key: "is_movie", type: "bool", visible: "hidden", eval: "C.scene.render.is_movie_format" },
    ],
};

function blenderTask(name, blendfile, args) {
    const task = author.Task(name, "blender");
    const parameters = { exe: "{blender}", exeArgs: "{blenderArgs}", argsBefore: [], blendfile: blendfile, args: args };
    task.addCommand(author.Command("blender-render", parameters));
    return task;
}

function compileJob(job) {
    const settings = job.settings;
    if (settings.frames && !settings.job_folder) {
        throw "Set Render Folder, or clear Frames to bake only";
    }
    if (settings.frames && settings.is_movie) {
        throw `The scene "${settings.scene}" renders a video, which tasks cannot share. Choose an image format`;
    }

    const stem = settings.blendfile.replace(/\.blend$/i, "");
    const baked = stem + ".baked.blend";
    const args = ["--command", "carom", "bake", "--output", baked, "--report", stem + ".report.json"];
    args.push("--scene=" + settings.scene);
    if (settings.collection) args.push("--collection=" + settings.collection);
    if (settings.strict) args.push("--strict");
    const bake = blenderTask("bake", settings.blendfile, args);
    job.addTask(bake);

    if (!settings.frames) return;
    // Flamenco may have switched Overwrite off, and Blender would then skip the frames of an earlier submission.
    const output = path.join(settings.job_folder, formatTimestampLocal(job.created), "######");
    for (const chunk of frameChunker(settings.frames, settings.frames_per_task)) {
        const render = blenderTask("render-" + chunk, baked, [
            "--scene", settings.scene,
            "--render-output", output,
            "--render-frame", chunk.replace(/-/g, ".."),
        ]);
        render.addDependency(bake);
        job.addTask(render);
    }
}
