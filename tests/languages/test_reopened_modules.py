"""A Ruby module that every file opens must not make every file depend on all the others."""


def most_lookups(project, count):
    project.write(
        {
            f"lib/part{number}.rb": f"""
                module Shop
                  def self.make{number} = Part{number}.new
                  module Helpers
                    def help{number}; end
                  end
                  class Part{number}
                    include Helpers
                    def run = Shop.make{number}.help0
                  end
                end
            """
            for number in range(count)
        }
    )
    with project.workspace.reading() as graph:
        [helper] = graph.nodes_named("help0")
        assert len([edge for edge in graph.incoming(helper.id) if edge.kind.runs_target]) == count
        return max(len(keys) for file_id, keys in graph.reader.lookups() if file_id == graph.files["lib/part1.rb"].id)


def test_what_a_file_depends_on_does_not_grow_with_the_project(project):
    assert most_lookups(project, 3) == most_lookups(project, 30)
